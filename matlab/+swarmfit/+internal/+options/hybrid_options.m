function options = hybrid_options(solver, options, is_the_hosts)
    % HYBRID_OPTIONS A HybridFcn's options, checked before the search, in the words that its solver knows.
    if isempty(options) || (isobject(options) && ~isa(options, 'string') && is_the_hosts)
        return
    elseif ~(isstruct(options) && isscalar(options))
        error('swarmfit:input:class', 'The options of HybridFcn %s must be a struct; got %s.', ...
              solver, swarmfit.internal.values.describe(options));
    end
    % A host's solver reads a struct by the old names.
    limits = {'MaxIterations', 'MaxIter'; 'MaxFunctionEvaluations', 'MaxFunEvals'; 'FunctionTolerance', 'TolFun'
              'OptimalityTolerance', 'TolFun'; 'StepTolerance', 'TolX'; 'ConstraintTolerance', 'TolCon'
              'MaxTime', 'MaxTime'};
    for field = fieldnames(options)'
        [name, value] = deal(field{1}, options.(field{1}));
        limit = find(any(strcmpi(name, limits), 2), 1);
        if isempty(value)
            continue
        elseif strcmpi(name, 'Display')
            options = rmfield(options, name);
            options.Display = display_mode(solver, value, is_the_hosts);
        elseif ~isempty(limit)
            check_limit(solver, name, value, is_the_hosts);
            if is_the_hosts || strcmp(limits{limit, 2}, 'MaxFunEvals')
                options = rmfield(options, name);
                options.(limits{limit, 2}) = value;
            end
        end
    end
end

function mode = display_mode(solver, given, is_the_hosts)
    modes = {'off', 'none', 'final', 'final-detailed', 'notify', 'notify-detailed', 'iter', 'iter-detailed', ...
             'diagnose'};
    mode = lower(swarmfit.internal.options.function_name(given));
    if ~any(strcmp(mode, modes))
        error('swarmfit:input:value', 'Display of HybridFcn %s must be one of %s; got %s ''%s''.', ...
              solver, strjoin(modes, ', '), swarmfit.internal.values.describe(given), mode);
    end
    if ~is_the_hosts || swarmfit.internal.values.is_octave()
        mode = regexprep(mode, {'-detailed', 'diagnose'}, {'', 'iter'});
    end
    if ~is_the_hosts && strcmp(mode, 'notify')
        mode = 'off';
    end
end

function check_limit(solver, name, value, is_the_hosts)
    % MATLAB's optimset gives some defaults as formulas in words.
    is_formula = is_the_hosts && ischar(value) && ~isempty(regexpi(value, 'numberofvariables', 'once'));
    is_count = ~isempty(regexpi(name, '^Max(Iter|Fun)', 'once'));
    is_number = isnumeric(value) && isreal(value) && isscalar(value) && value >= 0;
    if ~is_formula && ~(is_number && (~is_count || value == round(value)) && ...
                        (value > 0 || ~strncmpi(name, 'MaxFun', 6)))
        got = swarmfit.internal.values.describe(value);
        if isnumeric(value) && isscalar(value)
            got = num2str(value);
        end
        error('swarmfit:input:value', ['%s of HybridFcn %s must be a number that is not negative, and whole if it ' ...
                                       'counts, with at least one evaluation; got %s.'], name, solver, got);
    end
end
