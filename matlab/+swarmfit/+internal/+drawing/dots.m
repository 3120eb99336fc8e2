function handle = dots(parent, x, y, colour, diameter, varargin)
    % DOTS Filled markers. Further arguments are their properties.
    [x, y] = deal(swarmfit.internal.drawing.never_empty(x), swarmfit.internal.drawing.never_empty(y));
    handle = line(x(:), y(:), 'Parent', parent, 'LineStyle', 'none', 'Marker', 'o', 'MarkerSize', diameter, ...
                  'Color', colour, 'MarkerFaceColor', colour, varargin{:});
end
