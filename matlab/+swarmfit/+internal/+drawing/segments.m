function handle = segments(parent, x, y, varargin)
    % SEGMENTS Separate strokes as one line. X and Y have a row for each, with its two ends.
    gaps = NaN(size(x, 1), 1);
    handle = line(reshape([x, gaps]', [], 1), reshape([y, gaps]', [], 1), 'Parent', parent, varargin{:});
end
