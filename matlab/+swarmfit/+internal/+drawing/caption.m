function height = caption(sentences, handle, top)
    % CAPTION Writes a cell of sentences across a figure, TOP pixels down. With only them, gives the height they need.
    lines = wrapped(swarmfit.internal.drawing.legible(strjoin(sentences, ' ')), 125);
    height = 16 * numel(lines);
    if nargin > 1
        position = swarmfit.internal.drawing.from_top(handle, [70, top, 880, height]);
        parent = axes('Parent', handle, 'Position', position, 'XLim', [0, 1], 'YLim', [0, numel(lines)], ...
                      'Visible', 'off', 'Tag', 'caption');
        for k = 1:numel(lines)
            swarmfit.internal.drawing.plain_text(parent, 0, numel(lines) - k + 0.5, lines{k});
        end
    end
end

function lines = wrapped(words, width)
    lines = {''};
    for word = strsplit(words, ' ')
        next = swarmfit.internal.values.shortened(word{1}, 60);
        if numel(lines{end}) + numel(next) > width
            lines{end + 1} = ''; %#ok<AGROW>
        end
        lines{end} = [lines{end}, next, ' '];
    end
end
