function draw_samples(handle, box, view, histograms)
    % DRAW_SAMPLES One of histogram_panels within BOX, and below it the data's quantiles less the model's.

    [each, is_logarithmic] = swarmfit.internal.drawing.histograms_as_drawn(histograms(view.items));
    if is_logarithmic
        view.x_label = [view.x_label, ', as log10'];
    end
    place = @(top, height) swarmfit.internal.drawing.from_top(handle, [box(1), top, box(3), height]);
    panel = @(varargin) swarmfit.internal.drawing.panel(handle, varargin{:}, 'FontSize', 9);
    above = panel(place(box(2), box(4) - 88), '', 'Share of the rows', 'Tag', 'fit', 'Layer', 'top');
    below = panel(place(box(2) + box(4) - 80, 80), view.x_label, 'Quantile gap', 'Tag', 'quantiles');
    swarmfit.internal.drawing.heading(above, view.title);
    swarmfit.internal.drawing.draw_histograms(above, histograms(view.items));
    set(above, 'XTickLabel', {' '});

    across = swarmfit.internal.drawing.span_axis(below, 'X', each(1).edges);
    line(across, [0, 0], 'Parent', below, 'Color', [0.5, 0.5, 0.5]);
    [colours, largest] = deal(swarmfit.internal.drawing.choice_colours(numel(each)), diff(across) / 50);
    for k = 1:numel(each)
        is_shown = each(k).modelQuantiles >= across(1) & each(k).modelQuantiles <= across(2);
        gaps = each(k).dataQuantiles(is_shown) - each(k).modelQuantiles(is_shown);
        swarmfit.internal.drawing.dots(below, each(k).modelQuantiles(is_shown), gaps, colours(k, :), 2.5, 'Tag', 'gap');
        largest = max([largest; min(abs(gaps), diff(across))]);
    end
    swarmfit.internal.drawing.span_axis(below, 'Y', 1.1 * largest * [-1, 1]);
end
