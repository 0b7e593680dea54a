function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
  % Take num_iters steps downhill. Return theta, and the cost after each step.
  J_history = zeros(num_iters, 1);
  % Your code goes here.
end
