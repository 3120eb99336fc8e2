function handle = new_figure(visible, height)
    % NEW_FIGURE An empty figure, 960 pixels wide. VISIBLE is 'on' or 'off'.

    % Octave advises against gnuplot, which is all that it has without a display.
    advice = warning('off', 'Octave:gnuplot-graphics');
    cleanup = onCleanup(@() warning(advice));
    handle = figure('Name', 'swarmfit', 'NumberTitle', 'off', 'Color', 'w', ...
                    'Visible', visible, 'Position', [100, 100, 960, height], ...
                    'DefaultLineLineWidth', 1, 'DefaultAxesLineWidth', 1, 'DefaultAxesTickLength', [0.006, 0.025]);
    % A screen may shrink the window. Layouts go by the size that was asked for, and shrink with it.
    setappdata(handle, 'planned_size', [960, height]);
end
