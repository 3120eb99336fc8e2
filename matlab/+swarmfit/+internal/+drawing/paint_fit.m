function parts = paint_fit(job, parts, visible)
    % PAINT_FIT Renews the live picture of a fit, for a LivePlot.
    [~, predictions, history, histograms] = pso_mex('fit_progress', job.handle);
    if isempty(parts)
        parts = swarmfit.internal.drawing.fit_figure(job, histograms, visible);
    end
    history = swarmfit.internal.drawing.never_empty(history);
    history(~isfinite(history)) = NaN;
    for curve = parts.curves
        if isempty(histograms{curve.experiment})
            set(curve.handle, 'YData', predictions{curve.experiment}(curve.rows, curve.channel));
        else
            set(curve.handle, 'YData', histograms{curve.experiment}{curve.channel}.model);
        end
    end
    swarmfit.internal.drawing.span_axis(parts.cost, 'X', [0, max(numel(history), 5)]);
    swarmfit.internal.drawing.span_axis(parts.cost, 'Y', history, true);
    set(parts.history, 'XData', 1:numel(history), 'YData', history);
end
