function [D, I, info] = by_function(plan, X, Y)
    % BY_FUNCTION The outputs of pdist2, or without Y of pdist, where the distance is a function.
    %   With ties, D and I are rows of cells.

    info = struct('device', 'cpu', 'method', 'exhaustive');
    I = [];
    height = size(X, 1);
    kind = 'double';
    if isa(X, 'single') || (nargin > 2 && isa(Y, 'single'))
        kind = 'single';
    end
    if nargin < 3
        D = zeros(1, height * (height - 1) / 2, kind);
        done = 0;
        for k = 1:height - 1
            D(done + 1:done + height - k) = distances(plan.distance, X(k, :), X(k + 1:end, :), kind);
            done = done + height - k;
        end
    elseif plan.count == 0
        D = zeros(height, size(Y, 1), kind);
        for k = 1:size(Y, 1)
            D(:, k) = distances(plan.distance, Y(k, :), X, kind);
        end
    else
        [D, I] = neighbours(plan, X, Y, kind);
    end
end

function [D, I] = neighbours(plan, X, Y, kind)
    count = min(plan.count, size(X, 1));
    D = cell(1, size(Y, 1));
    I = cell(1, size(Y, 1));
    for k = 1:size(Y, 1)
        values = distances(plan.distance, Y(k, :), X, kind);
        % An ascending sort keeps ties in order, and puts NaN last.
        [~, order] = sort(values * (1 - 2 * plan.farthest));
        kept = count;
        if plan.includeTies && count > 0
            kept = count + sum(values(order(count + 1:end)) == values(order(count)));
        end
        I{k} = reshape(order(1:kept), 1, kept);
        D{k} = reshape(values(I{k}), 1, kept);
    end
    if ~plan.includeTies
        D = reshape([zeros(1, 0, kind), D{:}], count, size(Y, 1));
        I = reshape([I{:}], count, size(Y, 1));
    end
end

function values = distances(distance, point, block, kind)
    values = zeros(0, 1, kind);
    if size(block, 1) == 0
        return
    end
    values = distance(point, block);
    if ~(isnumeric(values) || islogical(values)) || ~isreal(values) || numel(values) ~= size(block, 1)
        error('swarmfit:distance:function', 'The distance function must return %d real values; got %s.', ...
              size(block, 1), swarmfit.internal.describe(values));
    end
    values = cast(full(values(:)), kind);
end
