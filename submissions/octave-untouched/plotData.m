function plotData(x, y)
  figure;
end
