function total = loss(w, x, z)
  total = sum((z - w * x) .^ 2);
end
