function limits = span_axis(handle, letter, values, is_log)
    % SPAN_AXIS Has the 'X' or 'Y' axis span the finite VALUES with a margin, and gives it a few round ticks.
    %   With IS_LOG it is logarithmic, if the values are positive and far enough apart for that to show.

    values = values(isfinite(values));
    ends = [min(values(:)), max(values(:))];
    if isempty(ends)
        ends = [0, 1];
    end
    is_log = nargin > 3 && is_log && ends(1) > 0 && ends(2) > 3 * ends(1);
    room = swarmfit.internal.drawing.panel_size(handle) ./ [55, 30];
    most = 1 + floor(room('XY' == letter));
    if is_log
        limits = 10.^widened(log10(ends));
        ticks = log_ticks(limits, most);
    else
        limits = widened(ends);
        ticks = linear_ticks(limits, most);
    end
    % The limits change on a linear scale, which takes any.
    scales = {'linear', 'log'};
    set(handle, [letter 'Scale'], 'linear', [letter 'Lim'], limits);
    set(handle, [letter 'Scale'], scales{1 + is_log}, [letter 'MinorTick'], 'off', [letter 'Tick'], ticks, ...
        [letter 'TickLabel'], arrayfun(@(tick) sprintf('%.10g', tick), ticks, 'UniformOutput', false));
end

function limits = widened(ends)
    margin = 0.05 * diff(ends);
    if margin <= 1e-10 * max(abs(ends))
        margin = 0.13 * abs(ends(1)) + 1.3 * (ends(1) == 0);
    end
    limits = ends + [-margin, margin];
end

function ticks = linear_ticks(limits, most)
    for step = 10^floor(log10(diff(limits)) - 1) * [1, 2, 5, 10, 20, 50]
        coarser = step * (ceil(limits(1) / step):floor(limits(2) / step)) + 0;  % adding 0 turns -0 into 0
        if numel(coarser) > 1
            ticks = coarser;
        end
        if numel(coarser) <= max(most, 4)
            return
        end
    end
end

function ticks = log_ticks(limits, most)
    powers = floor(log10(limits(1))):ceil(log10(limits(2)));
    thinned = powers(mod(powers, ceil(numel(powers) / max(most + 2, 6))) == 0);
    for choice = {[1; 1.5; 2; 3; 5; 7] * 10.^powers, [1; 2; 5] * 10.^powers, [1; 3] * 10.^powers, 10.^thinned}
        ticks = choice{1}(:)';
        ticks = ticks(ticks >= limits(1) & ticks <= limits(2));
        if numel(ticks) <= min(max(most, 4), 7)
            return
        end
    end
end
