function colours = choice_colours(count)
    % CHOICE_COLOURS A row for each of so many choices. The last, which is often the right answer, is the fit's colour.
    labels = arrayfun(@(k) sprintf('choice%d', k), 1:count, 'UniformOutput', false);
    colours = cellfun(@(label) swarmfit.internal.drawing.group_colour(labels, label), labels', 'UniformOutput', false);
    colours = flipud(vertcat(colours{:}));
end
