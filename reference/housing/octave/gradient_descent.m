function [w, b, J_history] = gradient_descent(x, y, w, b, cost_function, gradient_function, alpha, num_iters)
  J_history = zeros(num_iters, 1);
  for step = 1:num_iters
    [dj_dw, dj_db] = gradient_function(x, y, w, b);
    w = w - alpha * dj_dw;
    b = b - alpha * dj_db;
    J_history(step) = cost_function(x, y, w, b);
  end
end
