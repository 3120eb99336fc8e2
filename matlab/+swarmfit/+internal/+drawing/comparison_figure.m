function handle = comparison_figure(table, shown, visible)
    % COMPARISON_FIGURE The gains of the candidates SHOWN against the threshold, and their ratios.

    sentences = {sprintf('Verdict: %s.', table.verdict), table.message};
    if numel(shown) > 40
        sentences{end + 1} = sprintf('The first 40 of %d candidates are shown.', numel(shown));
        shown = shown(1:40);
    end
    contrasts = size(table.ratio, 2);
    height = max(min(numel(shown) * (12 + 14 * contrasts), 1200), 80);
    handle = swarmfit.internal.drawing.new_figure(visible, height + 124 + swarmfit.internal.drawing.caption(sentences));
    try
        key = {sprintf('Threshold, %.1f', table.threshold), [0.2, 0.2, 0.2], 'dashes'};
        for label = table.groups(2:end)
            key(end + 1, :) = {[label{1} ' / ' table.groups{1}], ...
                               swarmfit.internal.drawing.group_colour(table.groups, label{1}), 'dot'}; %#ok<AGROW>
        end
        swarmfit.internal.drawing.key_strip(handle, 6, key);
        draw_gains(swarmfit.internal.drawing.row_panel(handle, [140, 54, 310, height], 'Gain in \chi^2', ...
                                                       numel(shown)), table, shown);
        draw_ratios(swarmfit.internal.drawing.row_panel(handle, [480, 54, 280, height], 'Ratio', numel(shown)), ...
                    table, shown);
        swarmfit.internal.drawing.caption(sentences, handle, height + 112);
    catch failure
        close(handle);
        rethrow(failure);
    end
end

function draw_gains(parent, table, shown)
    set(parent, 'Tag', 'gains', 'Layer', 'top');
    swarmfit.internal.drawing.heading(parent, 'When it alone differs');
    [gain, se] = deal(table.gain(shown), table.gainSE(shown));
    limits = swarmfit.internal.drawing.span_axis(parent, 'X', [0; 1.2 * (gain + se); 1.2 * table.threshold]);
    set(parent, 'XLim', [-0.02, 1] * limits(2));  % a threshold near 0 stays clear of the axis
    for row = 1:numel(shown)
        swarmfit.internal.drawing.plain_text(parent, -0.05 * limits(2), row, ...
                                             swarmfit.internal.values.shortened(table.names{shown(row)}, 17), ...
                                             'HorizontalAlignment', 'right');
        if isnan(gain(row))
            swarmfit.internal.drawing.plain_text(parent, 0.02 * limits(2), row, 'failed');
            continue
        end
        colour = 0.82 - [0.45, 0.2, 0] * (gain(row) > table.threshold);
        patch('Parent', parent, 'XData', gain(row) * [0; 1; 1; 0], 'YData', row + 0.3 * [-1; -1; 1; 1], ...
              'FaceColor', colour, 'EdgeColor', 'none', 'Tag', 'gain');
        swarmfit.internal.drawing.plain_text(parent, 0.98 * limits(2), row, sprintf('%.1f', gain(row)), ...
                                             'HorizontalAlignment', 'right');
    end
    swarmfit.internal.drawing.segments(parent, [max(gain - se, 0), gain + se] + 0 * gain, ...
                                       (1:numel(shown))' * [1, 1], 'Color', 'k');
    line(table.threshold * [1, 1], get(parent, 'YLim'), 'Parent', parent, 'Color', [0.2, 0.2, 0.2], ...
         'LineStyle', '--', 'Tag', 'threshold');
end

function draw_ratios(parent, table, shown)
    set(parent, 'Tag', 'ratios');
    swarmfit.internal.drawing.heading(parent, 'Ratio, with its 95% interval');
    values = [table.ratio(shown, :), table.ci(shown, :)];
    limits = swarmfit.internal.drawing.span_axis(parent, 'X', [reshape(values(values ~= 0), [], 1); 0.5; 2], true);
    line([1, 1], get(parent, 'YLim'), 'Parent', parent, 'Color', [0.6, 0.6, 0.6]);
    contrasts = size(table.ratio, 2);
    for contrast = 1:contrasts
        colour = swarmfit.internal.drawing.group_colour(table.groups, table.groups{contrast + 1});
        for row = find(isfinite(table.ratio(shown, contrast)))'
            [ratio, ends] = deal(table.ratio(shown(row), contrast), table.ci(shown(row), 2 * contrast + [-1, 0]));
            y = row + 0.8 * ((contrast - 0.5) / contrasts - 0.5);
            bar = line(min(max(ends, limits(1)), limits(2)), [y, y], 'Parent', parent, 'Color', colour, ...
                       'LineWidth', 1.5, 'Tag', 'interval');
            dot = swarmfit.internal.drawing.dots(parent, max(ratio, limits(1)), y, colour, 4.5, 'Tag', 'ratio');
            words = swarmfit.internal.drawing.with_interval(ratio, ends);
            if ~all(isfinite(ends))
                words = sprintf('%.3g, not determined', ratio);
                set(bar, 'LineStyle', ':', 'LineWidth', 1);
                set(dot, 'MarkerFaceColor', 'none');
            end
            swarmfit.internal.drawing.plain_text(parent, 1.03, 1 - (y - 0.4) / (numel(shown) + 0.2), words, ...
                                                 'Units', 'normalized');
        end
    end
end
