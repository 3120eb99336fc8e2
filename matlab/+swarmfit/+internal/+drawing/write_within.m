function write_within(parent, x, y, words, pixels, points, colour, varargin)
    % WRITE_WITHIN Writes numbers and their WORDS within so many PIXELS. Further arguments are the text's properties.
    %   Exponents lose their padding, and the type shrinks if need be. A character is 3/4 pixel wide for each point.
    words = regexprep(words, {'e\+0*', 'e-0*'}, {'e', 'e-'});
    points = min(points, floor(pixels / (0.75 * numel(words))));
    swarmfit.internal.drawing.plain_text(parent, x, y, words, 'Color', colour, 'FontSize', points, varargin{:});
end
