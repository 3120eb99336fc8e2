function draw_curves(handle, box, view, experiments)
    % DRAW_CURVES One of curve_panels within BOX: the data, the fit and its band, and below them the residuals.

    groups = {experiments.group};
    curves = arrayfun(@(one) curve_of(one, view.channel, groups), experiments(view.members));
    gather = @(name) vertcat(curves.(name));
    is_weighed = all(isfinite(gather('sigma')) | isnan(gather('data')));
    has_law = any(isfinite(gather('residuals')));
    labels = {'Residual', 'Residual / \sigma', 'Quantile res.'};
    place = @(top, height) swarmfit.internal.drawing.from_top(handle, [box(1), top, box(3), height]);
    panel = @(varargin) swarmfit.internal.drawing.panel(handle, varargin{:}, 'XDir', view.direction, 'FontSize', 9);
    above = panel(place(box(2), box(4) - 88), '', view.y_label, 'Tag', 'fit', 'Layer', 'top');
    below = panel(place(box(2) + box(4) - 80, 80), view.x_label, labels{max(1 + is_weighed, 3 * has_law)}, ...
                  'Tag', 'residuals');
    swarmfit.internal.drawing.heading(above, view.title);
    swarmfit.internal.drawing.span_axis(above, 'X', view.x);
    set(above, 'XTickLabel', {' '});
    line(swarmfit.internal.drawing.span_axis(below, 'X', view.x), [0, 0], 'Parent', below, 'Color', [0.5, 0.5, 0.5]);

    % A huge band would flatten the data, so it counts for no more than their range.
    [data, prediction, sigma, band] = deal(gather('data'), gather('prediction'), gather('sigma'), gather('band'));
    seen = [data; data - sigma; data + sigma; prediction];
    reach = min(max(band, 0), max(seen) - min(seen));
    limits = swarmfit.internal.drawing.span_axis(above, 'Y', [seen; prediction - reach; prediction + reach]);

    arrayfun(@(curve) draw_band(above, curve, limits), curves);
    arrayfun(@(curve) draw_data(above, curve), curves);
    largest = 0;
    markers = {'none', '+'};
    for curve = curves
        if numel(curve.x) > 500  % a white edge keeps the fit clear of a cloud of data
            line(curve.x, curve.prediction, 'Parent', above, 'Color', 'w', 'LineWidth', 3.5);
        end
        line(curve.x, curve.prediction, 'Parent', above, 'Color', curve.colour, 'LineWidth', 1.5, ...
             'Marker', markers{1 + isscalar(curve.x)}, 'Tag', 'prediction');
        residuals = curve.data - curve.prediction;
        if has_law
            residuals = curve.residuals;
        elseif is_weighed
            residuals = residuals ./ curve.sigma;
        end
        swarmfit.internal.drawing.dots(below, curve.x, residuals, curve.data_colour, curve.diameter, 'Tag', 'residual');
        largest = max([largest; abs(residuals)]);
    end
    swarmfit.internal.drawing.span_axis(below, 'Y', 1.1 * max(largest, is_weighed) * [-1, 1]);
end

function curve = curve_of(experiment, channel, groups)
    view = swarmfit.internal.drawing.model_axes(experiment.model);
    [curve.x, order] = sort(view.x);
    for name = {'data', 'prediction', 'sigma', 'band', 'residuals'}
        curve.(name{1}) = experiment.(name{1})(order, channel);
    end
    [curve.data_colour, curve.colour] = swarmfit.internal.drawing.curve_colours(groups, experiment.group);
    curve.diameter = 3.5 - nnz(numel(order) > [30, 150]);
end

function draw_band(parent, curve, limits)
    known = isfinite(curve.prediction + curve.band);
    if nnz(known) > 1
        [x, y, band] = deal(curve.x(known), curve.prediction(known), curve.band(known));
        patch('Parent', parent, 'XData', [x; flipud(x)], ...
              'YData', [max(y - band, limits(1)); flipud(min(y + band, limits(2)))], ...
              'FaceColor', curve.colour, 'FaceAlpha', 0.25, 'EdgeColor', 'none', 'Tag', 'band');
    end
end

function draw_data(parent, curve)
    % More bars than these would merge into a block.
    barred = find(isfinite(curve.data + curve.sigma));
    barred = barred(1:max(1, ceil(end / 150)):end);
    if ~isempty(barred)
        swarmfit.internal.drawing.segments(parent, curve.x(barred) * [1, 1], ...
                                           curve.data(barred) + curve.sigma(barred) * [-1, 1], ...
                                           'Color', 0.3 + 0.7 * curve.data_colour, 'Tag', 'sigma');
    end
    swarmfit.internal.drawing.dots(parent, curve.x, curve.data, curve.data_colour, curve.diameter, 'Tag', 'data');
end
