function values = __grader_expand_plot_arguments__(name, values)
  % Returns the arguments `values` of the plot function `name` as real arrays, names and values.
  % It raises the error of Octave's own plot for a final property that has no value.
  if isempty(values)
    return
  end
  % The lines of a label.
  for index = find(cellfun("iscellstr", values))
    values{index} = strjoin(values{index}(:)', " ");
  end
  if isstruct(values{end}) && isscalar(values{end})
    pairs = [fieldnames(values{end})'; struct2cell(values{end})'];
    values = [values(1:end - 1), pairs(:)'];
  end
  if !strcmp(name, "plot") || isempty(values)
    return
  end
  if iscomplex(values{1}) && (isscalar(values) || ischar(values{2}))
    values = [{real(values{1}), imag(values{1})}, values(2:end)];
  end
  property_names = {"color", "displayname", "linestyle", "linewidth", "marker", ...
                    "markeredgecolor", "markerfacecolor", "markersize"};
  is_name = numel(values) > 1 && ischar(values{end}) && any(strcmpi(values{end}, property_names));
  if is_name && !strcmpi(values{end - 1}, "displayname")
    error("plot: properties must appear followed by a value");
  end
end
