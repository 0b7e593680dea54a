function J = computeCost(X, y, theta)
  m = length(y);
  J = 0;
  i = 1;
  while i <= m
    J = J + (X(i, :) * theta - y(i)) ^ 2 / (2 * m);
  end
end
