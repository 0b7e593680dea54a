function cost = compute_cost(x, y, w, b)
  cost = sumsq(w * x + b - y) / (2 * numel(y));
end
