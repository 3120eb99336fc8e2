function handle = families_figure(found, visible)
    % FAMILIES_FIGURE Each good set as a line across the parameters, in its family's colour. The best is bold.

    palette = [0, 114, 178; 213, 94, 0; 0, 158, 115; 204, 121, 167; 230, 159, 0; 86, 180, 233
               0, 0, 0; 120, 60, 200; 140, 86, 75; 128, 128, 128; 170, 170, 0; 200, 0, 60] / 255;
    width = numel(found.names);
    handle = swarmfit.internal.new_figure(visible, 480);
    parent = swarmfit.internal.panel(handle, [0.08, 0.12, 0.9, 0.82], '', 'Share of the range between the bounds', ...
                                     'XLim', [0.7, width + 0.3 + 0.32 * width], 'YLim', [-0.03, 1.03], ...
                                     'XTick', 1:width, 'XTickLabel', found.names, 'XGrid', 'on', ...
                                     'TickLabelInterpreter', 'none');
    colours = palette(mod(0:found.count - 1, size(palette, 1)) + 1, :);
    for family = found.count:-1:1
        % One line with gaps draws much faster than a line for each set.
        members = [found.share(found.label == family, :), NaN(found.size(family), 1)]';
        line(repmat([1:width, NaN]', found.size(family), 1), members(:), 'Parent', parent, ...
             'Color', 0.6 + 0.4 * colours(family, :), 'Marker', '.');
    end
    leaders = cell(1, found.count);
    labels = cell(1, found.count);
    for family = 1:found.count
        leaders{family} = line(1:width, found.share(found.best(family), :), 'Parent', parent, 'LineWidth', 2, ...
                               'Color', colours(family, :), 'Marker', 'o', 'MarkerSize', 4);
        labels{family} = sprintf('%d: cost %.3g, n = %d ', family, found.cost(family), found.size(family));
    end
    shown = 1:min(found.count, size(palette, 1));
    legend(parent, [leaders{shown}], labels(shown), 'Location', 'northeast');
end
