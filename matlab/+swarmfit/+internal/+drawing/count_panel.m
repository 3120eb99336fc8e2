function handle = count_panel(parent, position, x_label, y_label, counts)
    % COUNT_PANEL Axes whose x is logarithmic, with a tick at each of COUNTS.
    ticks = unique(counts(:)');
    handle = swarmfit.internal.drawing.panel(parent, position, x_label, y_label, 'XScale', 'log', 'XMinorTick', ...
                                             'off', 'XLim', [ticks(1) / 1.5, ticks(end) * 1.5], 'XTick', ticks, 'XTickLabel', ...
                                             arrayfun(@num2str, ticks, 'UniformOutput', false));
end
