function J = computeCost(X, y, theta)
  errors = X * theta - y;
  J = errors' * errors / (2 * numel(y));
end
