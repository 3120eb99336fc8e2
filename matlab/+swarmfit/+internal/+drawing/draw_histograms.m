function handles = draw_histograms(parent, histograms)
    % DRAW_HISTOGRAMS The samples of the cell HISTOGRAMS as bars in the axes PARENT, under the model's distribution.
    %   They are of one output, and each is for one choice. HANDLES are those of the model's lines.

    each = swarmfit.internal.drawing.histograms_as_drawn(histograms);
    swarmfit.internal.drawing.span_axis(parent, 'X', each(1).edges);
    tallest = max(vertcat(each.data));
    swarmfit.internal.drawing.span_axis(parent, 'Y', [0; 1.1 * tallest; min(vertcat(each.model), 2 * tallest)]);
    colours = swarmfit.internal.drawing.choice_colours(numel(each));
    outline = @(one) [0; repelem(one.data, 2, 1); 0];
    % The commonest choice lies at the back.
    [~, order] = sort(-arrayfun(@(one) sum(one.data), each));
    for k = order
        patch('Parent', parent, 'XData', repelem(each(k).edges, 2, 1), 'YData', outline(each(k)), ...
              'FaceColor', 0.7 + 0.3 * colours(k, :), 'EdgeColor', 'none', 'Tag', 'histogram');
    end
    for k = order
        line(repelem(each(k).edges, 2, 1), outline(each(k)), 'Parent', parent, 'Color', 0.4 + 0.6 * colours(k, :));
    end
    handles = cell(size(each));
    pixels = swarmfit.internal.drawing.panel_size(parent);
    for k = 1:numel(each)
        centres = (each(k).edges(1:end - 1) + each(k).edges(2:end)) / 2;
        markers = {'none', '+'};
        handles{k} = line(centres, each(k).model, 'Parent', parent, 'Color', colours(k, :), 'LineWidth', 1.5, ...
                          'Marker', markers{1 + (numel(centres) <= 6)}, 'Tag', 'distribution');
        if isfinite(each(k).givenColumn)
            words = sprintf('Column %d = %g', each(k).givenColumn, each(k).givenValue);
            swarmfit.internal.drawing.plain_text(parent, 1 - 8 / pixels(1), 1 - 14 * k / pixels(2), words, 'Units', ...
                                                 'normalized', 'HorizontalAlignment', 'right', 'Color', colours(k, :));
        end
    end
    handles = [handles{:}];
end
