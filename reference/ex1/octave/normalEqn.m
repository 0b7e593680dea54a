function theta = normalEqn(X, y)
  theta = X \ y;
end
