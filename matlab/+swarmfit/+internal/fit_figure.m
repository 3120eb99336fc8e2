function parts = fit_figure(job, iterations, visible)
    % FIT_FIGURE Lays out a fit's picture. Returns the figure and the lines that change.

    % Octave advises against gnuplot, which is all that it has without a display.
    advice = warning('off', 'Octave:gnuplot-graphics');
    cleanup = onCleanup(@() warning(advice));
    parts.figure = figure('Name', 'swarmfit', 'NumberTitle', 'off', 'Color', 'w', ...
                          'Visible', visible, 'Position', [100, 100, 960, 480]);

    span = [min(job.time(1), job.input(1, 1)), job.time(end)];
    span(2) = max(span(2), span(1) + 1);

    force = panel(parts.figure, [0.08, 0.45, 0.53, 0.50], 'Time (ms)', 'Force', span);
    measured = line(job.time, job.data, 'Parent', force, 'Color', 'r', ...
                    'LineStyle', 'none', 'Marker', 'o', 'MarkerSize', 3, 'MarkerFaceColor', 'r');
    parts.model = line(job.time, NaN(size(job.time)), 'Parent', force, 'Color', 'b', 'LineWidth', 1.5);
    legend(force, [measured, parts.model], {'Measurement', 'Model'}, 'Location', 'northeast');

    calcium = panel(parts.figure, [0.08, 0.11, 0.53, 0.21], 'Time (ms)', 'Calcium (\muM)', span);
    line(job.input(:, 1), job.input(:, 2), 'Parent', calcium, 'Color', 'c', 'LineWidth', 2);

    cost = panel(parts.figure, [0.71, 0.11, 0.26, 0.84], 'Iteration', 'Best cost', [0, iterations]);
    parts.history = line(1, NaN, 'Parent', cost, 'Color', 'k', 'LineWidth', 1.5);
end

function handle = panel(parent, position, x_label, y_label, x_limits)
    handle = axes('Parent', parent, 'Position', position, 'Box', 'on', 'XLim', x_limits);
    xlabel(handle, x_label);
    ylabel(handle, y_label);
end
