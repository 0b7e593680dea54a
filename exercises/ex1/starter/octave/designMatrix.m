function X = designMatrix(x)
  % Optional. Return a column of ones, with x beside it.
  X = [];
  % Your code goes here.
end
