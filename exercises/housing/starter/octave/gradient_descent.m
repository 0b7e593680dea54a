function [w, b, J_history] = gradient_descent(x, y, w, b, cost_function, gradient_function, alpha, num_iters)
  % Take num_iters steps downhill. Return w, b, and the cost after each step.
  J_history = zeros(num_iters, 1);
  % Your code goes here.
end
