function answer = has_display()
    % HAS_DISPLAY True where a figure can appear on a screen.
    if swarmfit.internal.values.is_octave()
        answer = feval('have_window_system') && ~isempty(feval('available_graphics_toolkits'));
    else
        answer = usejava('desktop') || logical(feature('ShowFigureWindows'));
    end
end
