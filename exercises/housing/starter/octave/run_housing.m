% Fits a line to the houses with your functions. Run it by typing: run_housing

houses = csvread(fullfile(fileparts(mfilename("fullpath")), "data", "houses.csv"), 1, 0);
x = houses(:, 1) / 1000;
y = houses(:, 3) / 1000;

printf("Descending from w = -100, b = 900.\n");
% If your gradient_descent takes other arguments, change this call to match.
[w, b, J_history] = gradient_descent(x, y, -100, 900, @compute_cost, @compute_gradient, 0.1, 1000);
if w == -100 && b == 900
  printf("w and b have not moved. Write your functions to see the rest.\n");
  return
end
for step = 50:50:numel(J_history)
  printf("  step %4d   cost %.2f\n", step, J_history(step));
end
printf("w = %.2f, b = %.2f   (should be 134.52 and 71.28)\n", w, b);
printf("A house of 1,250 square feet: $%.0f\n", (w * 1.25 + b) * 1000);

if isempty(available_graphics_toolkits())
  printf("This Octave cannot draw. `check --html report.html` has the pictures.\n");
else
  figure;
  plot(x, y, "rx", x, w * x + b, "-");
  xlabel("Size in 1,000 square feet");
  ylabel("Price in $1,000s");
end
