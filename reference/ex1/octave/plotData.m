function plotData(x, y)
  figure;
  plot(x, y, "rx");
  xlabel("Population of City in 10,000s");
  ylabel("Profit in $10,000s");
end
