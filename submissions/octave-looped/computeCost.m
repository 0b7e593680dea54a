function J = computeCost(X, y, theta)
  m = length(y);
  J = 0;
  for i = 1:m
    J = J + (predict(X(i, 2), theta) - y(i)) ^ 2;
  end
  J = J / (2 * m);
end

function h = predict(x, theta)
  h = theta(1) + theta(2) * x;
end
