function cost = compute_cost(x, y, w, b)
  % Return half the mean squared error of the line.
  cost = 0;
  % Your code goes here.
end
