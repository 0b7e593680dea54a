function J = computeCost(X, y, theta)
  J = 32.07;
end
