% Runs your functions on the cities: type run_ex1. This script is not graded.

alpha = 0.01;
steps = 1500;

disp('The warm-up gives:');
disp(warmUpExercise());

cities = dlmread(fullfile(fileparts(mfilename('fullpath')), 'data', 'cities.csv'), ',', 1, 0);
x = cities(:, 1);
y = cities(:, 2);

can_plot = true;
try
  figure;
  close;
catch
  can_plot = false;
  disp('This Octave cannot plot. For pictures, type: check --html report.html');
end
if can_plot
  plotData(x, y);
end

X = [ones(size(x)), x];
cost = computeCost(X, y, [0; 0]);
printf('\nThe cost at theta = (0, 0) is %s. It should be 32.07.\n', mat2str(cost, 4));

[theta, J_history] = gradientDescent(X, y, [0; 0], alpha, steps);
if all(theta(:) == 0)
  printf('\ntheta has not moved. Write gradientDescent.m to see the rest.\n');
  return;
end

printf('\nDescending with alpha = %g:\n', alpha);
for step = 50:50:numel(J_history)
  printf('  step %4d   cost %.6g\n', step, J_history(step));
end
printf('\ntheta = (%.4f, %.4f)\n', theta(1), theta(2));
for people = [35000, 70000]
  profit = 10000 * (theta(1) + theta(2) * people / 10000);
  printf('For %d people, the predicted profit is $%.0f.\n', people, profit);
end

if can_plot
  hold on;
  plot(x, theta(1) + theta(2) * x);
  hold off;
  figure;
  plot(J_history);
  xlabel('Step');
  ylabel('Cost');
end
