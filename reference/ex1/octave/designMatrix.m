function X = designMatrix(x)
  X = [ones(numel(x), 1), x];
end
