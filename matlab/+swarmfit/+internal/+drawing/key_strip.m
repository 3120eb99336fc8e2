function key_strip(handle, top, entries, start)
    % KEY_STRIP A legend in one row across a figure, TOP pixels down. It covers no data, and is quick to draw.
    %   Each row of the cell ENTRIES has words, a colour, and 'dot', 'diamond', 'line', 'dashes' or 'band'.
    %   It starts START pixels from the left, by default 70.

    if nargin < 4
        start = 70;
    end
    styles = struct('dot', {{'LineStyle', 'none', 'Marker', 'o', 'MarkerSize', 4}}, 'line', {{'LineWidth', 1.5}}, ...
                    'dashes', {{'LineStyle', '--'}}, 'band', {{'LineWidth', 6}}, ...
                    'diamond', {{'LineStyle', 'none', 'Marker', 'd', 'MarkerSize', 6, 'MarkerFaceColor', 'none'}});
    width = 950 - start;
    strip = axes('Parent', handle, 'Position', swarmfit.internal.drawing.from_top(handle, [start, top, width, 20]), ...
                 'XLim', [0, width], 'YLim', [-1, 1], 'Visible', 'off', 'Tag', 'key');
    left = 0;
    for k = 1:size(entries, 1)
        [words, colour, style] = entries{k, :};
        words = swarmfit.internal.values.shortened(words, 36);
        x = [4, 22];
        if any(strcmp(style, {'dot', 'diamond'}))
            x = 16;
        end
        next = left + 46 + 7 * numel(words);
        if next > width
            swarmfit.internal.drawing.plain_text(strip, left, 0, '...');
            break
        end
        line(left + x, 0 * x, 'Parent', strip, 'Color', colour, 'MarkerFaceColor', colour, styles.(style){:});
        swarmfit.internal.drawing.plain_text(strip, left + 29, 0, words);
        left = next;
    end
end
