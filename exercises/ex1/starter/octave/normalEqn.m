function theta = normalEqn(X, y)
  % Optional. Return the theta with the least cost, without any descent.
  theta = [];
  % Your code goes here.
end
