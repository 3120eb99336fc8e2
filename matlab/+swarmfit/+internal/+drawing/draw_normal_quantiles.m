function draw_normal_quantiles(handle, box, residuals)
    % DRAW_NORMAL_QUANTILES Quantile RESIDUALS against those of a normal distribution, within BOX.
    %   They lie near the line if the fit and its Noise are right.

    parent = swarmfit.internal.drawing.panel(handle, swarmfit.internal.drawing.from_top(handle, box), ...
                                             'Normal quantile', 'Quantile residual', 'FontSize', 9, 'Tag', 'quantiles');
    swarmfit.internal.drawing.heading(parent, 'Quantile plot');
    residuals = sort(residuals(isfinite(residuals)));
    count = numel(residuals);
    expected = sqrt(2) * erfinv((2 * (1:count)' - 1) / count - 1);
    % The middle of a long series is thinned.
    shown = unique([1:min(count, 50), 1:ceil(count / 400):count, max(count - 49, 1):count]);
    across = swarmfit.internal.drawing.span_axis(parent, 'X', [expected; -1; 1]);
    swarmfit.internal.drawing.span_axis(parent, 'Y', [residuals; across']);
    line(across, across, 'Parent', parent, 'Color', [0.5, 0.5, 0.5]);
    swarmfit.internal.drawing.dots(parent, expected(shown), residuals(shown), [0.2, 0.2, 0.2], 2.5, 'Tag', 'quantile');
end
