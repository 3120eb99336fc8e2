function handle = comparison_figure(table, shown, visible)
    % COMPARISON_FIGURE The gains of the candidates SHOWN against their thresholds, and their ratios.

    table = completed(table);
    sentences = findings(table);
    if numel(shown) > 40
        sentences{end + 1} = sprintf('The first 40 of %d candidates are shown.', numel(shown));
        shown = shown(1:40);
    end
    sentences = [sentences, swarmfit.internal.drawing.font_note(table.names(shown))];
    contrasts = size(table.ratio, 2);
    height = max(min(numel(shown) * (12 + 14 * contrasts), 1200), 80);
    handle = swarmfit.internal.drawing.new_figure(visible, height + 124 + swarmfit.internal.drawing.caption(sentences));
    try
        key = {'Threshold', [0.2, 0.2, 0.2], 'line'; 'Gain that counts', gain_colour(true), 'band'};
        for label = table.groups(2:end)
            key(end + 1, :) = {[label{1} ' / ' table.groups{1}], ...
                               swarmfit.internal.drawing.group_colour(table.groups, label{1}), 'dot'}; %#ok<AGROW>
        end
        swarmfit.internal.drawing.key_strip(handle, 6, key);
        panel = @(left, label) swarmfit.internal.drawing.row_panel(handle, [left, 54, 215, height], label, ...
                                                                   numel(shown));
        draw_gains(panel(140, 'Gain in \chi^2'), table, shown);
        draw_ratios(panel(545, 'Ratio'), table, shown);
        swarmfit.internal.drawing.caption(sentences, handle, height + 112);
    catch failure
        close(handle);
        rethrow(failure);
    end
end

function table = completed(table)
    % The first release had one threshold for all candidates, and marked a failed fit only by its gain.
    later = @(varargin) swarmfit.internal.drawing.later_field(table, varargin{:});
    is_column = @(values) isequal(size(values), size(table.gain));
    table.thresholds = later('thresholds', repmat(table.threshold, size(table.gain)), ...
                             @(values) isa(values, 'double') && isreal(values) && is_column(values));
    known = {'converged'; 'failed'; 'unfinished'};
    is_status = @(word) ischar(word) && isrow(word) && any(strcmp(word, known));
    table.status = later('status', known(1 + isnan(table.gain)), ...
                         @(words) iscell(words) && is_column(words) && all(cellfun(is_status, words)));
    for name = {'sharedFit', 'fullFit'}
        table.(name{1}) = later(name{1}, struct('status', 'converged'), ...
                                @(fit) isscalar(fit) && isfield(fit, 'status') && is_status(fit.status));
    end
end

function sentences = findings(table)
    sentences = {sprintf('Verdict: %s.', table.verdict), table.message};
    statuses = [table.status; {table.sharedFit.status; table.fullFit.status}];
    fits = [arrayfun(@(k) swarmfit.internal.drawing.name_label(table.names, k, 17), 1:numel(table.names), ...
                     'UniformOutput', false), {'the shared fit', 'the full fit'}];
    for status = {'failed', 'unfinished'; 'Failed', 'Unfinished'}
        if any(strcmp(statuses, status{1}))
            sentences{end + 1} = sprintf('%s: %s.', status{2}, ...
                                         strjoin(fits(strcmp(statuses, status{1})), ', ')); %#ok<AGROW>
        end
    end
    if ~table.reliable
        sentences{end + 1} = 'The comparison is unreliable, and its notes say why.';
    end
end

function colour = gain_colour(counts)
    colour = 0.82 - [0.45, 0.2, 0] * counts;
end

function write_beside(parent, y, words, pixels, is_doubtful)
    limits = get(parent, 'YLim');
    swarmfit.internal.drawing.write_within(parent, 1.04, (limits(2) - y) / diff(limits), words, pixels, 9, ...
                                           [0.65, 0.1, 0.1] * is_doubtful, 'Units', 'normalized');
end

function draw_gains(parent, table, shown)
    set(parent, 'Tag', 'gains', 'Layer', 'top');
    swarmfit.internal.drawing.heading(parent, 'Gain when it alone differs (and its threshold)');
    [gain, se, thresholds] = deal(table.gain(shown), table.gainSE(shown), table.thresholds(shown));
    limits = swarmfit.internal.drawing.span_axis(parent, 'X', [0; gain + se; thresholds]);
    set(parent, 'XLim', [-0.02, 1] * limits(2));  % a threshold near 0 stays clear of the axis
    for row = 1:numel(shown)
        swarmfit.internal.drawing.plain_text(parent, -0.06 * limits(2), row, ...
                                             swarmfit.internal.drawing.name_label(table.names, shown(row), 17), ...
                                             'HorizontalAlignment', 'right');
        if isnan(gain(row))
            write_beside(parent, row, 'failed', 175, true);
            continue
        end
        % As in the verdict, a gain counts if it exceeds its threshold by two standard errors.
        patch('Parent', parent, 'XData', gain(row) * [0; 1; 1; 0], 'YData', row + 0.3 * [-1; -1; 1; 1], ...
              'FaceColor', gain_colour(gain(row) - 2 * se(row) > thresholds(row)), 'EdgeColor', 'none', 'Tag', 'gain');
        words = sprintf('%.1f (%.1f)', gain(row), thresholds(row));
        is_doubtful = ~strcmp(table.status{shown(row)}, 'converged');
        if is_doubtful
            words = [words ', ' table.status{shown(row)}]; %#ok<AGROW>
        end
        write_beside(parent, row, words, 175, is_doubtful);
    end
    rows_down = (1:numel(shown))';
    swarmfit.internal.drawing.segments(parent, [max(gain - se, 0), gain + se] + 0 * gain, rows_down * [1, 1], ...
                                       'Color', 'k');
    thresholds(~isfinite(thresholds)) = NaN;
    swarmfit.internal.drawing.segments(parent, thresholds * [1, 1], rows_down + [-0.42, 0.42], ...
                                       'Color', [0.2, 0.2, 0.2], 'LineWidth', 1.5, 'Tag', 'threshold');
end

function draw_ratios(parent, table, shown)
    set(parent, 'Tag', 'ratios');
    swarmfit.internal.drawing.heading(parent, 'Ratio, with its 95% interval');
    values = [table.ratio(shown, :), table.ci(shown, :)];
    swarmfit.internal.drawing.span_axis(parent, 'X', [reshape(values(values ~= 0), [], 1); 0.5; 2], true);
    line([1, 1], get(parent, 'YLim'), 'Parent', parent, 'Color', [0.6, 0.6, 0.6]);
    contrasts = size(table.ratio, 2);
    for contrast = 1:contrasts
        colour = swarmfit.internal.drawing.group_colour(table.groups, table.groups{contrast + 1});
        for row = find(~isnan(table.ratio(shown, contrast)))'
            draw_ratio(parent, row + 0.8 * ((contrast - 0.5) / contrasts - 0.5), table.ratio(shown(row), contrast), ...
                       table.ci(shown(row), 2 * contrast + [-1, 0]), colour);
        end
    end
end

function draw_ratio(parent, y, ratio, ends, colour)
    % An end that the data do not limit is 0 or infinite, and is drawn as an arrowhead at the edge.
    limits = get(parent, 'XLim');
    is_open = ~isfinite(ends) | [ends(1) == 0, false];
    places = ends;
    places(is_open) = limits(is_open);
    bar = line(places, [y, y], 'Parent', parent, 'Color', colour, 'LineWidth', 1.5, 'Tag', 'interval');
    dot = swarmfit.internal.drawing.dots(parent, min(max(ratio, limits(1)), limits(2)), y, colour, 4.5, 'Tag', 'ratio');
    if all(is_open)
        words = sprintf('%.3g, not determined', ratio);
        set(bar, 'LineStyle', ':', 'LineWidth', 1);
        set(dot, 'MarkerFaceColor', 'none');
    elseif any(is_open)
        sides = {'at most', 'at least'};
        words = sprintf('%.3g (%s %.3g)', ratio, sides{is_open}, ends(~is_open));
        draw_arrowhead(parent, is_open, y, colour);
    else
        words = swarmfit.internal.drawing.with_interval(ratio, ends);
    end
    write_beside(parent, y, words, 188, false);
end

function draw_arrowhead(parent, side, y, colour)
    % SIDE picks the left or the right edge. These are strokes, since gnuplot has no marker that points sideways.
    pixels = swarmfit.internal.drawing.panel_size(parent);
    limits = get(parent, 'XLim');
    inwards = 7 / pixels(1) * [1; 0; 1];
    x = limits(side) + inwards * (limits(~side) - limits(side));
    if strcmp(get(parent, 'XScale'), 'log')
        x = limits(side) * (limits(~side) / limits(side)).^inwards;
    end
    line(x, y + 4 * diff(get(parent, 'YLim')) / pixels(2) * [-1; 0; 1], 'Parent', parent, 'Color', colour, ...
         'LineWidth', 1.5, 'Tag', 'open end');
end
