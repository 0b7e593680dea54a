function plotData(x, y)
  % Draw y against x as markers with no line, and label both axes.
  figure;
  % Your code goes here.
end
