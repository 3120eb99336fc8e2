function label = name_label(names, k, most)
    % NAME_LABEL The K-th of NAMES within MOST characters. One that lacks a font gets K, to tell it from the others.
    label = swarmfit.internal.drawing.legible(names{k});
    number = '';
    if ~strcmp(label, names{k})
        number = sprintf(' #%d', k);
    end
    label = [swarmfit.internal.values.shortened(label, most - numel(number)), number];
end
