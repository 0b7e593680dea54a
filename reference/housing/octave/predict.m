function f_wb = predict(x, w, b)
  f_wb = w * x + b;
end
