function position = from_top(handle, box)
    % FROM_TOP The position in a new_figure of BOX, which is [left, top, width, height] in its pixels.
    whole = getappdata(handle, 'planned_size');
    position = [box(1), whole(2) - box(2) - box(4), box(3), box(4)] ./ [whole, whole];
end
