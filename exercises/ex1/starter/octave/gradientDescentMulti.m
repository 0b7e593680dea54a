function [theta, J_history] = gradientDescentMulti(X, y, theta, alpha, num_iters)
  % Optional. Gradient descent, for any number of features.
  J_history = zeros(num_iters, 1);
  % Your code goes here.
end
