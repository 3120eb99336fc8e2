function parts = fit_figure(job, iterations, visible)
    % FIT_FIGURE Lays out a fit's picture. Returns the figure and the lines that change.
    %   It shows the first four channels of the output and of the input.

    channels = size(job.data, 2);
    shown = min(channels, 4);
    parts.figure = swarmfit.internal.new_figure(visible, 380 + 100 * shown);
    panel = @(varargin) swarmfit.internal.panel(parts.figure, varargin{:});

    span = [job.time(1), job.time(end)];
    area = [0.08, 0.11, 0.53, 0.84];
    if ~isempty(job.input)
        span(1) = min(span(1), job.input(1, 1));
        area = [0.08, 0.45, 0.53, 0.50];
    end
    span(2) = span(2) + (span(2) == span(1));

    for channel = shown:-1:1
        label = swarmfit.internal.channel_label(channel, channels);
        if job.isFilament
            label = 'Force';
        end
        output = panel(swarmfit.internal.stacked(area, channel, shown), 'Time (ms)', label, 'XLim', span);
        if channel < shown
            xlabel(output, '');
        end
        measured = line(job.time, job.data(:, channel), 'Parent', output, 'Color', 'r', ...
                        'LineStyle', 'none', 'Marker', 'o', 'MarkerSize', 3, 'MarkerFaceColor', 'r');
        models(channel) = line(job.time, NaN(size(job.time)), 'Parent', output, 'Color', 'b', 'LineWidth', 1.5);
    end
    parts.model = models;
    legend(output, [measured, models(1)], {'Measurement', 'Model'}, 'Location', 'northeast');

    if ~isempty(job.input)
        labels = {'Input', 'Calcium (\muM)'};
        driver = panel([0.08, 0.11, 0.53, 0.21], 'Time (ms)', labels{1 + job.isFilament}, 'XLim', span);
        for channel = 1:min(size(job.input, 2) - 1, 4)
            line(job.input(:, 1), job.input(:, 1 + channel), 'Parent', driver, 'Color', [0, 1, 1] / channel, ...
                 'LineWidth', 2);
        end
    end

    cost = panel([0.71, 0.11, 0.26, 0.84], 'Iteration', 'Best cost', 'XLim', [0, iterations]);
    parts.history = line(1, NaN, 'Parent', cost, 'Color', 'k', 'LineWidth', 1.5);
end
