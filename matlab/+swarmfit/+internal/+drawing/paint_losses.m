function parts = paint_losses(job, parts, visible)
    % PAINT_LOSSES Renews the loss curves of a training, for a LivePlot.
    losses = pso_mex('gru_losses', job.handle);
    losses(~isfinite(losses)) = NaN;
    if isempty(losses)
        losses = [NaN, NaN];
    end
    if isempty(parts)
        parts = loss_figure(job, visible);
    end
    epochs = size(losses, 1);
    swarmfit.internal.drawing.span_axis(parts.panel, 'X', [0, max(epochs, 5)]);
    swarmfit.internal.drawing.span_axis(parts.panel, 'Y', losses, true);
    markers = {'none', '+'};
    for k = 1:numel(parts.lines)
        set(parts.lines(k), 'XData', 1:epochs, 'YData', losses(:, k), 'Marker', markers{1 + (epochs == 1)});
    end
end

function parts = loss_figure(job, visible)
    key = {'Training', [0, 114, 178] / 255, 'line'; 'Validation', [213, 94, 0] / 255, 'line'};
    key = key(1:1 + job.validates, :);
    parts.figure = swarmfit.internal.drawing.new_figure(visible, 440);
    swarmfit.internal.drawing.key_strip(parts.figure, 6, key);
    box = swarmfit.internal.drawing.from_top(parts.figure, [100, 36, 835, 340]);
    parts.panel = swarmfit.internal.drawing.panel(parts.figure, box, 'Epoch', job.lossName);
    for k = 1:size(key, 1)
        parts.lines(k) = line([1, 2], [NaN, NaN], 'Parent', parts.panel, 'Color', key{k, 2}, 'LineWidth', 1.5, ...
                              'Tag', 'loss');
    end
end
