function varargout = plot_stub(varargin)
  % Replaces a function that needs a display. It records the call, and returns 1 for each handle.
  % The handles of the axis labels are 2 and 3, as in grader/execution/plot_calls.py.
  global __grader_remaining_plot_calls__
  handle = 1;
  if __grader_remaining_plot_calls__ > 0
    __grader_remaining_plot_calls__ -= 1;
    name = mfilename();
    __grader_send_message__("P", [{name}, __grader_expand_plot_arguments__(name, varargin)]);
    if strcmp(name, "get") && nargin == 2 && ischar(varargin{2})
      name = varargin{2};
    end
    handle += strcmpi(name, "xlabel") + 2 * strcmpi(name, "ylabel");
  end
  varargout = num2cell(handle * ones(1, nargout));
end
