function pixels = panel_size(handle)
    % PANEL_SIZE The width and height in pixels of axes in a new_figure.
    position = get(handle, 'Position');
    pixels = position(3:4) .* getappdata(ancestor(handle, 'figure'), 'planned_size');
end
