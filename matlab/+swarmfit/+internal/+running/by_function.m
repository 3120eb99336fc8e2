function [distances, idx, info] = by_function(plan, x, y)
    % BY_FUNCTION The outputs of pdist2, or without Y of pdist, where the distance is a function.
    %   With ties, both are rows of cells.

    info = struct('device', 'cpu', 'method', 'exhaustive');
    idx = [];
    height = size(x, 1);
    kind = 'double';
    if isa(x, 'single') || (nargin > 2 && isa(y, 'single'))
        kind = 'single';
    end
    if nargin < 3
        distances = zeros(1, height * (height - 1) / 2, kind);
        done = 0;
        for k = 1:height - 1
            distances(done + 1:done + height - k) = measured(plan.distance, x(k, :), x(k + 1:end, :), kind);
            done = done + height - k;
        end
    elseif plan.count == 0
        distances = zeros(height, size(y, 1), kind);
        for k = 1:size(y, 1)
            distances(:, k) = measured(plan.distance, y(k, :), x, kind);
        end
    else
        [distances, idx] = neighbours(plan, x, y, kind);
    end
end

function [distances, idx] = neighbours(plan, x, y, kind)
    count = min(plan.count, size(x, 1));
    distances = cell(1, size(y, 1));
    idx = cell(1, size(y, 1));
    for k = 1:size(y, 1)
        values = measured(plan.distance, y(k, :), x, kind);
        % An ascending sort keeps ties in order, and puts NaN last.
        [~, order] = sort(values * (1 - 2 * plan.farthest));
        kept = count;
        if plan.includeTies && count > 0
            kept = count + sum(values(order(count + 1:end)) == values(order(count)));
        end
        idx{k} = reshape(order(1:kept), 1, kept);
        distances{k} = reshape(values(idx{k}), 1, kept);
    end
    if ~plan.includeTies
        distances = reshape([zeros(1, 0, kind), distances{:}], count, size(y, 1));
        idx = reshape([idx{:}], count, size(y, 1));
    end
end

function values = measured(distance, point, block, kind)
    values = zeros(0, 1, kind);
    if size(block, 1) == 0
        return
    end
    values = distance(point, block);
    if ~(isnumeric(values) || islogical(values)) || ~isreal(values) || numel(values) ~= size(block, 1)
        error('swarmfit:distance:function', 'The distance function must return %d real values; got %s.', ...
              size(block, 1), swarmfit.internal.values.describe(values));
    end
    values = cast(full(values(:)), kind);
end
