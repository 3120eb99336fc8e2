function handle = panel(parent, position, x_label, y_label, varargin)
    % PANEL Labelled axes. Further arguments are their properties.
    handle = axes('Parent', parent, 'Position', position, 'Box', 'on', varargin{:});
    xlabel(handle, x_label);
    ylabel(handle, y_label);
end
