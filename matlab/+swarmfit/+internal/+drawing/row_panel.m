function handle = row_panel(parent, box, x_label, count)
    % ROW_PANEL Axes within BOX for COUNT rows, of which the first is at the top.
    handle = swarmfit.internal.drawing.panel(parent, swarmfit.internal.drawing.from_top(parent, box), x_label, '', ...
                                             'FontSize', 9, 'YDir', 'reverse', 'YLim', [0.4, count + 0.6], 'YTick', []);
end
