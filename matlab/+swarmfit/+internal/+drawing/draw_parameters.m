function draw_parameters(handle, box, result, shown)
    % DRAW_PARAMETERS A row for each of the parameters SHOWN, from its lower to its upper bound.
    %   It has the good sets, the best, and the interval or why there is none. Words go on both sides of BOX.

    parent = swarmfit.internal.drawing.row_panel(handle, box, '', numel(shown));
    set(parent, 'XLim', [-0.03, 1.03], 'XTick', [0, 1], 'XTickLabel', {'Lower', 'Upper'}, 'Tag', 'parameters');
    xlabel(parent, 'Place in the range searched');
    swarmfit.internal.drawing.heading(parent, 'Parameters');
    beside = @(pixels) (pixels > 0) * 1.06 - 0.03 + 1.06 * pixels / box(3);
    above = 0.4 - 13 * (numel(shown) + 0.2) / box(4);
    rows_down = (1:numel(shown))';
    swarmfit.internal.drawing.segments(parent, repmat([0, 1], size(rows_down)), rows_down * [1, 1], 'Color', ...
                                       [0.9, 0.9, 0.9]);
    swarmfit.internal.drawing.plain_text(parent, beside(8), above, 'Range', 'Color', [0.4, 0.4, 0.4]);
    swarmfit.internal.drawing.plain_text(parent, beside(135), above, 'Value (95% interval)', 'Color', [0.4, 0.4, 0.4]);
    labels = swarmfit.internal.drawing.group_labels(result.group);
    for row = rows_down'
        k = shown(row);
        colour = colour_of(result.names{k}, labels);
        if result.identifiable(k)
            line(share(result, k, result.ci(k, :)), [row, row], 'Parent', parent, 'Color', 0.6 + 0.4 * colour, ...
                 'LineWidth', 6, 'Tag', 'interval');
        end
        others = share(result, k, result.goodX(2:end, k));
        swarmfit.internal.drawing.dots(parent, others, row + 0 * others, [0.6, 0.6, 0.6], 2.5, 'Tag', 'good');
        best = swarmfit.internal.drawing.dots(parent, share(result, k, result.x(k)), row, colour, 4.5, 'Tag', 'best');
        [words, is_open] = verdict(result, k);
        if is_open
            set(best, 'MarkerFaceColor', 'none');
        end
        swarmfit.internal.drawing.plain_text(parent, beside(-8), row, ...
                                             swarmfit.internal.values.shortened(result.names{k}, 17), 'HorizontalAlignment', 'right');
        scales = {'', ', log'};
        searched = sprintf('%.3g to %.3g%s', result.lower(k), result.upper(k), scales{1 + result.log10(k)});
        write_within(parent, beside(8), row, searched, 122, 8, [0.4, 0.4, 0.4]);
        write_within(parent, beside(135), row, words, 196, 9, [0.65, 0.1, 0.1] * is_open);
    end
end

function write_within(parent, x, y, words, pixels, points, colour)
    % Exponents lose their padding, and the type shrinks if need be. A character is 3/4 pixel wide for each point.
    words = regexprep(words, {'e\+0*', 'e-0*'}, {'e', 'e-'});
    points = min(points, floor(pixels / (0.75 * numel(words))));
    swarmfit.internal.drawing.plain_text(parent, x, y, words, 'Color', colour, 'FontSize', points);
end

function shares = share(result, k, values)
    ends = [result.lower(k), result.upper(k)];
    if result.log10(k)
        [values, ends] = deal(log10(values), log10(ends));
    end
    shares = (values / 2 - ends(1) / 2) / diff(ends / 2);  % halves, since the range may overflow
end

function colour = colour_of(name, labels)
    colour = [0.2, 0.2, 0.2];
    owner = strtok(name, '.');
    if any(strcmp(labels, owner))
        colour = swarmfit.internal.drawing.group_colour(labels, owner);
    end
end

function [words, is_open] = verdict(result, k)
    is_open = any(strcmp(result.status{k}, {'not determined', 'on a bound'}));
    if result.identifiable(k)
        words = swarmfit.internal.drawing.with_interval(result.x(k), result.ci(k, :));
    elseif strcmp(result.status{k}, 'unknown')
        words = sprintf('%.3g', result.x(k));
    else
        words = sprintf('%.3g, %s', result.x(k), result.status{k});
    end
end
