function handle = new_figure(visible, height, width)
    % NEW_FIGURE An empty figure, by default 960 pixels wide. VISIBLE is 'on' or 'off'.
    if nargin < 3
        width = 960;
    end

    if swarmfit.internal.values.is_octave() && isempty(feval('available_graphics_toolkits'))
        error('swarmfit:plot:failed', 'This Octave has nothing to draw with. Install gnuplot, and start it again.');
    end
    % Octave advises against gnuplot, which is all that it has without a display.
    advice = warning('off', 'Octave:gnuplot-graphics');
    cleanup = onCleanup(@() warning(advice));
    handle = figure('Name', 'swarmfit', 'NumberTitle', 'off', 'Color', 'w', ...
                    'Visible', visible, 'Position', [100, 100, width, height], ...
                    'DefaultLineLineWidth', 1, 'DefaultAxesLineWidth', 1, 'DefaultAxesTickLength', [0.006, 0.025]);
    % From R2025a a figure follows the desktop's theme, and a dark one would hide our black lines.
    if isprop(handle, 'Theme')
        set(handle, 'Theme', 'light');
    end
    % A screen may shrink the window. Layouts go by the size that was asked for, and shrink with it.
    setappdata(handle, 'planned_size', [width, height]);
end
