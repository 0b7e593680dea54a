function A = warmUpExercise()
  A = [];
end
