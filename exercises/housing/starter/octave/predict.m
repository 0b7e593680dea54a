function f_wb = predict(x, w, b)
  % Optional. Return the line's height at each entry of x.
  f_wb = [];
  % Your code goes here.
end
