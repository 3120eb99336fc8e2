function draw_profile(handle, box, profile, result)
    % DRAW_PROFILE The rise of chi-square along one parameter, with the threshold, its interval and the best value.
    own = find(strcmp(result.names, profile.name), 1);
    [best, is_log] = deal(result.x(own), result.log10(own));
    parent = swarmfit.internal.drawing.panel(handle, swarmfit.internal.drawing.from_top(handle, box), '', ...
                                             '\Delta\chi^2', 'FontSize', 9, 'Tag', 'profile', 'Layer', 'top');
    name = swarmfit.internal.drawing.name_label(result.names, own, 13);
    swarmfit.internal.drawing.heading(parent, ['Profile of ' name]);
    across = swarmfit.internal.drawing.span_axis(parent, 'X', [profile.values; profile.ci(:)], is_log);
    % A steep wall would hide the part near the threshold.
    top = max([1.3 * profile.threshold; min(profile.chi2, 5 * profile.threshold)]);
    limits = swarmfit.internal.drawing.span_axis(parent, 'Y', [0, top]);
    colour = swarmfit.internal.drawing.group_colour({''}, '');
    patch('Parent', parent, 'XData', profile.ci([1, 2, 2, 1])', 'YData', limits([1, 1, 2, 2])', ...
          'FaceColor', 0.85 + 0.15 * colour, 'EdgeColor', 'none');
    line(across, profile.threshold * [1, 1], 'Parent', parent, 'Color', [0.4, 0.4, 0.4], 'LineStyle', '--');
    line([best, best], limits, 'Parent', parent, 'Color', [0.4, 0.4, 0.4]);
    swarmfit.internal.drawing.dots(parent, profile.values, profile.chi2, colour, 3, 'LineStyle', '-', 'LineWidth', ...
                                   1.5, 'Tag', 'rise');
end
