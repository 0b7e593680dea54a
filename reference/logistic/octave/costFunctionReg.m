function [J, grad] = costFunctionReg(theta, X, y, lambda)
  [J, grad] = costFunction(theta, X, y);
  weights = [0; theta(2:end)];
  J = J + lambda * sumsq(weights) / (2 * numel(y));
  grad = grad + lambda * weights / numel(y);
end
