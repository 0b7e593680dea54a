function [w, path] = minimize(w, x, z, alpha, threshold, max_steps)
  path = w;
  while numel(path) <= max_steps && loss(w, x, z) >= threshold
    w = step(w, slope(w, x, z), alpha);
    path(end + 1) = w;
  end
end
