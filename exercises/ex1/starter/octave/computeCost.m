function J = computeCost(X, y, theta)
  % Return half the mean squared error of the predictions that theta makes.
  J = 0;
  % Your code goes here.
end
