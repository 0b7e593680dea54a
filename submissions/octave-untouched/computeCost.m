function J = computeCost(X, y, theta)
  m = length(y);
  J = 0;
end
