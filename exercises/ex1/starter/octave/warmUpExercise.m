function A = warmUpExercise()
  % Return the 5x5 identity matrix.
  A = [];
  % Your code goes here.
end
