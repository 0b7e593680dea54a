function J = computeCostMulti(X, y, theta)
  % Optional. The cost, for any number of features.
  J = 0;
  % Your code goes here.
end
