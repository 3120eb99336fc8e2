function handle = resolution_figure(result, model, visible)
    % RESOLUTION_FIGURE The output and its noise at each number of repetitions, for the first four channels.

    [runs, ~, channels] = size(result.y);
    shown = min(channels, 4);
    handle = swarmfit.internal.drawing.new_figure(visible, 280 + 160 * shown);
    % From pale orange for the fewest repetitions to dark blue for the most.
    colours = interp1([0, 0.5, 1], [1, 0.8, 0.5; 0.3, 0.75, 0.7; 0, 0, 0.5], linspace(0, 1, runs));
    markers = {'none', 'o'};
    view = swarmfit.internal.drawing.model_axes(model);
    [x, order] = sort(view.x);
    for channel = shown:-1:1
        place = @(left, width) swarmfit.internal.drawing.stacked([left, 0.13, width, 0.81], channel, shown);
        if channels > 1
            view.y_label = swarmfit.internal.drawing.channel_label(channel, channels);
        end
        output = swarmfit.internal.drawing.panel(handle, place(0.08, 0.53), view.x_label, view.y_label, 'XDir', ...
                                                 view.direction);
        swarmfit.internal.drawing.span_axis(output, 'X', x);
        curves = cell(1, runs);
        for k = 1:runs
            curves{k} = line(x', result.y(k, order, channel), 'Parent', output, 'Color', colours(k, :), ...
                             'LineWidth', 1 + (k == runs), 'Marker', markers{1 + isscalar(x)});
        end

        noise = swarmfit.internal.drawing.count_panel(handle, place(0.71, 0.26), 'Repetitions', ...
                                                      'Largest standard error', result.repetitions);
        if all([result.noise(:, channel); result.tolerance(channel)] > 0)
            set(noise, 'YScale', 'log');
        end
        line(result.repetitions, result.noise(:, channel), 'Parent', noise, 'Color', 'k', 'LineWidth', 1.5, ...
             'Marker', 'o', 'MarkerSize', 4);
        limit = line(get(noise, 'XLim'), result.tolerance([channel, channel]), 'Parent', noise, 'Color', 'r', ...
                     'LineStyle', '--');
        if channel < shown
            xlabel(output, '');
            xlabel(noise, '');
        end
    end
    counts = arrayfun(@(count) sprintf('%d ', count), result.repetitions, 'UniformOutput', false);
    corners = struct('normal', 'northeast', 'reverse', 'northwest');
    legend(output, [curves{:}], counts, 'Location', corners.(view.direction));
    legend(noise, limit, {'Tolerance'}, 'Location', 'northeast');
end
