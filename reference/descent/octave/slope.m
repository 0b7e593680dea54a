function derivative = slope(w, x, z)
  derivative = -2 * sum(x .* (z - w * x));
end
