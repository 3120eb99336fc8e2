function [data, fit] = curve_colours(groups, label)
    % CURVE_COLOURS The colours of the data and of the fit in one of GROUPS, for both the panels and their key.
    [data, fit] = deal(swarmfit.internal.drawing.group_colour(groups, label));
    if isscalar(unique(groups))
        data = [0.2, 0.2, 0.2];
    end
end
