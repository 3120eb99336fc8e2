function handle = families_figure(found, visible)
    % FAMILIES_FIGURE Each good set as a line across the parameters, in its family's colour. The best is bold.

    palette = [0, 114, 178; 213, 94, 0; 0, 158, 115; 204, 121, 167; 230, 159, 0; 86, 180, 233
               0, 0, 0; 120, 60, 200; 140, 86, 75; 128, 128, 128; 170, 170, 0; 200, 0, 60] / 255;
    width = numel(found.names);
    height = min(360 + 14 * width, 1000);
    handle = swarmfit.internal.drawing.new_figure(visible, height);
    % The names run down the side, where long ones have room. The legend lies to the right of the range.
    parent = swarmfit.internal.drawing.panel(handle, [0.14, 0.13, 0.83, 0.82], ...
                                             'Share of the range between the bounds', '', 'XLim', [-0.03, 1.45], ...
                                             'XTick', 0:0.2:1, 'YLim', [0.5, width + 0.5], 'YDir', 'reverse', ...
                                             'YTick', 1:width, 'YTickLabel', {' '}, 'YGrid', 'on');
    for k = 1:width
        name = swarmfit.internal.drawing.name_label(found.names, k, 17);
        swarmfit.internal.drawing.plain_text(parent, -0.045, k, name, 'HorizontalAlignment', 'right');
    end
    note = swarmfit.internal.drawing.font_note(found.names);
    if ~isempty(note)
        swarmfit.internal.drawing.caption(note, handle, 1);
    end
    colours = palette(mod(0:found.count - 1, size(palette, 1)) + 1, :);
    for family = found.count:-1:1
        % One line with gaps draws much faster than a line for each set.
        members = [found.share(found.label == family, :), NaN(found.size(family), 1)]';
        line(members(:), repmat([1:width, NaN]', found.size(family), 1), 'Parent', parent, ...
             'Color', 0.6 + 0.4 * colours(family, :), 'Marker', '.');
    end
    leaders = cell(1, found.count);
    labels = cell(1, found.count);
    for family = 1:found.count
        leaders{family} = line(found.share(found.best(family), :), 1:width, 'Parent', parent, 'LineWidth', 2, ...
                               'Color', colours(family, :), 'Marker', 'o', 'MarkerSize', 4);
        labels{family} = sprintf('%d: cost %.3g, n = %d ', family, found.cost(family), found.size(family));
    end
    shown = 1:min(found.count, size(palette, 1));
    legend(parent, [leaders{shown}], labels(shown), 'Location', 'northeast');
end
