function heading(parent, words)
    % HEADING Writes WORDS above the left corner of the axes PARENT.
    if ~isempty(words)
        pixels = swarmfit.internal.drawing.panel_size(parent);
        swarmfit.internal.drawing.plain_text(parent, 0, 1 + 13 / pixels(2), words, 'Units', 'normalized', ...
                                             'FontWeight', 'bold', 'FontSize', 10);
    end
end
