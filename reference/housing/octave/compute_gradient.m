function [dj_dw, dj_db] = compute_gradient(x, y, w, b)
  errors = w * x + b - y;
  dj_dw = x' * errors / numel(y);
  dj_db = sum(errors) / numel(y);
end
