function problem = gather_problem(solver, names, given)
    % GATHER_PROBLEM A struct with the fields NAMES, from positional arguments or MATLAB's problem struct.
    values = cell(numel(names), 1);
    if isscalar(given) && isstruct(given{1}) && isscalar(given{1})
        problem = from_struct(solver, cell2struct(values, names(:), 1), given{1});
    elseif numel(given) >= 2 && numel(given) <= numel(names)
        values(1:numel(given)) = given;
        problem = cell2struct(values, names(:), 1);
    else
        error('swarmfit:input:count', 'swarmfit.%s takes a problem struct, or 2 to %d arguments; got %d.', ...
              solver, numel(names), numel(given));
    end
end

function problem = from_struct(solver, problem, given)
    names = fieldnames(problem);
    for field = fieldnames(given)'
        value = given.(field{1});
        name = regexprep(lower(field{1}), {'^fitnessfcn$', '^([ab])ineq$'}, {'objective', '$1'});
        if any(strcmpi(name, names))
            problem.(names{strcmpi(name, names)}) = value;
        elseif strcmp(name, 'solver') && ~strcmp(swarmfit.internal.options.function_name(value), solver)
            error('swarmfit:input:value', 'problem.solver must be ''%s''; got ''%s''.', ...
                  solver, swarmfit.internal.options.function_name(value));
        elseif strcmp(name, 'rngstate')
            problem.rngstate = value;
        elseif ~strcmp(name, 'solver') && ~isempty(value)
            error('swarmfit:option:unknown', 'The problem of swarmfit.%s has no field ''%s''.', solver, field{1});
        end
    end
end
