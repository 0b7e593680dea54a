function value = single(value)
  % Replaces single, so that a trial can run the student's code in double precision.
  if strcmp(getenv("GRADER_WIDENS_FLOATS"), "1")
    value = double(value);
  else
    value = builtin("single", value);
  end
end
