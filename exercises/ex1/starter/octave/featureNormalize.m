function [X_norm, mu, sigma] = featureNormalize(X)
  % Optional. Give each column mean 0 and deviation 1, and return what was used.
  X_norm = X;
  mu = [];
  sigma = [];
  % Your code goes here.
end
