function w = step(w, slope, alpha)
  w = w - alpha * slope;
end
