function [file_id, message] = tmpfile()
  % The built-in ignores TMPDIR, which is the only directory that graded code may write to.
  [file_id, message] = fopen(tempname(), "w+b");
end
