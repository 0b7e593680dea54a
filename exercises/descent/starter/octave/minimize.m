function [w, path] = minimize(w, x, z, alpha, threshold, max_steps)
  % Step until the loss is under the threshold, or max_steps times. Return w, and its path.
  path = w;
  % Your code goes here.
end
