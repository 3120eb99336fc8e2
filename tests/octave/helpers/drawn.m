function values = drawn(handle, tag, property)
    % DRAWN A property of a figure's parts with this tag: a column for each, in the order of drawing.
    values = get(flipud(findobj(handle, 'Tag', tag)), {property});
    values = cell2mat(cellfun(@(one) one(:), values', 'UniformOutput', false));
end
