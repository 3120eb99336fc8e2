function evaluate = evaluator(target, settings)
    % EVALUATOR A function [costs, c, ceq] = f(points) over TARGET.objective and TARGET.nonlcon.
    %   POINTS has a row for each point. C and CEQ have a column for each.
    if settings.isVectorized
        evaluate = @(points) checked(@all_at_once, target, points, settings.checksValues);
    elseif settings.isParallel && swarmfit.internal.optimizers.can_run_parallel()
        evaluate = @(points) checked(@in_parallel, target, points, settings.checksValues);
    else
        evaluate = @(points) checked(@one_by_one, target, points, settings.checksValues);
    end
end

function [costs, c, ceq] = checked(method, target, points, checks_values)
    [costs, c, ceq] = method(target, points);
    if checks_values && ~all(isfinite(costs))
        bad = find(~isfinite(costs), 1);
        error('swarmfit:optimize:objective', 'With FunValCheck, the objective must be finite; got %g at %s.', ...
              costs(bad), mat2str(points(bad, :), 6));
    end
end

function [costs, c, ceq] = all_at_once(target, points)
    count = size(points, 1);
    costs = target.objective(points);
    if ~(is_real(costs) && isvector(costs) && numel(costs) == count)
        error('swarmfit:optimize:objective', ['With UseVectorized, the objective must return %d real numbers, ' ...
                                              'one for each row of its %dx%d argument; got %s.'], ...
              count, count, size(points, 2), swarmfit.internal.values.describe(costs));
    end
    costs = full(double(costs));
    [c, ceq] = deal([]);
    if ~isempty(target.nonlcon)
        [c, ceq] = target.nonlcon(points);
        c = by_point(c, count);
        ceq = by_point(ceq, count);
    end
end

function values = by_point(values, count)
    if isvector(values) && numel(values) == count
        values = values(:);
    end
    if ~(isempty(values) || (is_real(values) && ismatrix(values) && size(values, 1) == count))
        error('swarmfit:optimize:objective', ['With UseVectorized, the nonlinear constraint must return ' ...
                                              'real matrices of %d rows; got %s.'], ...
              count, swarmfit.internal.values.describe(values));
    end
    values = full(double(values))';
end

function [costs, c, ceq] = one_by_one(target, points)
    each = num2cell(points, 2);
    [c, ceq] = deal({});
    if isempty(target.nonlcon)
        costs = cellfun(target.objective, each, 'UniformOutput', false);
    else
        % A point's constraints follow its cost at once, since users often share one simulation between them.
        [costs, c, ceq] = deal(cell(size(each)));
        for k = 1:numel(each)
            costs{k} = target.objective(each{k});
            [c{k}, ceq{k}] = target.nonlcon(each{k});
        end
    end
    [costs, c, ceq] = joined(costs, c, ceq);
end

function [costs, c, ceq] = in_parallel(target, points)
    outcomes = swarmfit.internal.optimizers.parallel_outcomes(target, num2cell(points, 2));
    failed = find(~cellfun('isempty', {outcomes.failure}), 1);
    if ~isempty(failed)
        rethrow(outcomes(failed).failure);
    end
    [costs, c, ceq] = joined({outcomes.cost}, {outcomes.c}, {outcomes.ceq});
end

function [costs, c, ceq] = joined(costs, c, ceq)
    is_plain = cellfun('isclass', costs, 'double') & cellfun('isreal', costs) & cellfun('prodofsize', costs) == 1;
    for k = reshape(find(~is_plain), 1, [])
        if ~(is_real(costs{k}) && isscalar(costs{k}))
            error('swarmfit:optimize:objective', ['The objective must return one real number; got %s. ' ...
                                                  'For residuals, return the sum of their squares.'], ...
                  swarmfit.internal.values.describe(costs{k}));
        end
        costs{k} = double(costs{k});
    end
    costs = full([costs{:}]);
    c = as_columns(c);
    ceq = as_columns(ceq);
end

function matrix = as_columns(values)
    matrix = [];
    if all(cellfun('isempty', values))
        return
    end
    matrix = zeros(numel(values{1}), numel(values));
    for k = 1:numel(values)
        if ~(is_real(values{k}) && numel(values{k}) == size(matrix, 1))
            error('swarmfit:optimize:objective', ['The nonlinear constraint must return as many real numbers ' ...
                                                  'at every point, here %d; got %s.'], ...
                  size(matrix, 1), swarmfit.internal.values.describe(values{k}));
        end
        matrix(:, k) = values{k}(:);
    end
end

function answer = is_real(value)
    answer = (isnumeric(value) || islogical(value)) && isreal(value);
end
