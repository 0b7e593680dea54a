function w = step(w, slope, alpha)
  % Return w after one step downhill.
  % Your code goes here.
end
