function draw_parameters(handle, box, result, shown)
    % DRAW_PARAMETERS A row for each of the parameters SHOWN, from its lower to its upper bound.
    %   It has the good sets, the minima, and the interval or why there is none. Words go on both sides of BOX.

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
    [grey, red] = deal([0.6, 0.6, 0.6], [0.65, 0.1, 0.1]);
    for row = rows_down'
        k = shown(row);
        colour = colour_of(result.names{k}, cellstr(result.group));
        [words, has_interval, is_open] = verdict(result, k);
        if has_interval
            line(share(result, k, result.ci(k, :)), [row, row], 'Parent', parent, 'Color', 0.7 + 0.3 * colour, ...
                 'LineWidth', 6 - 3 * is_open, 'Tag', 'interval');
        end
        others = share(result, k, result.goodX(2:end, k));
        swarmfit.internal.drawing.dots(parent, others, row + 0 * others, grey, 2.5, 'Tag', 'good');
        if size(result.minima, 1) > 1
            others = share(result, k, result.minima(2:end, k));
            swarmfit.internal.drawing.dots(parent, others, row + 0 * others, red, 6, 'Marker', 'd', ...
                                           'MarkerFaceColor', 'none', 'Tag', 'minimum');
        end
        best = swarmfit.internal.drawing.dots(parent, share(result, k, result.x(k)), row, colour, 4.5, 'Tag', 'best');
        if is_open
            set(best, 'MarkerFaceColor', 'none');
        end
        swarmfit.internal.drawing.plain_text(parent, beside(-8), row, ...
                                             swarmfit.internal.drawing.name_label(result.names, k, 17), ...
                                             'HorizontalAlignment', 'right');
        scales = {'', ', log'};
        searched = sprintf('%.3g to %.3g%s', result.lower(k), result.upper(k), scales{1 + result.log10(k)});
        swarmfit.internal.drawing.write_within(parent, beside(8), row, searched, 122, 8, [0.4, 0.4, 0.4]);
        swarmfit.internal.drawing.write_within(parent, beside(135), row, words, 246, 9, red * is_open);
    end
    key = {'Other good sets', grey, 'dot'; 'Other minima', red, 'diamond'};
    key = key([size(result.goodX, 1), size(result.minima, 1)] > 1, :);
    if ~isempty(key)
        swarmfit.internal.drawing.key_strip(handle, box(2) + box(4) + 26, key, box(1) + box(3) + 30);
    end
end

function shares = share(result, k, values)
    ends = [result.lower(k), result.upper(k)];
    if result.log10(k)
        [values, ends] = deal(log10(values), log10(ends));
    end
    shares = (values / 2 - ends(1) / 2) / diff(ends / 2);  % halves, since the range may overflow
end

function colour = colour_of(name, groups)
    colour = [0.2, 0.2, 0.2];
    owner = strtok(name, '.');
    if any(strcmp(groups, owner))
        colour = swarmfit.internal.drawing.group_colour(groups, owner);
    end
end

function [words, has_interval, is_open] = verdict(result, k)
    status = result.status{k};
    is_open = ~any(strcmp(status, {'determined', 'unknown'}));
    is_narrowed = diff(share(result, k, result.ci(k, :))) < 1 - 1e-9;  % the whole range says nothing
    has_interval = any(strcmp(status, {'determined', 'not unique'})) || (strcmp(status, 'unresolved') && is_narrowed);
    words = sprintf('%.3g', result.x(k));
    if has_interval
        words = swarmfit.internal.drawing.with_interval(result.x(k), result.ci(k, :));
    end
    if is_open
        words = [words ', ' status];
    end
end
