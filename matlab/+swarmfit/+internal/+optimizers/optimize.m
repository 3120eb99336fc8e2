function [x, fval, exitflag, ending] = optimize(solver, problem, given_options)
    % OPTIMIZE The loop of minimize, particleswarm and ga. ENDING has all that their outputs need.
    options = swarmfit.internal.options.gather_options(solver, given_options);
    if isfield(options, 'Constraint')
        problem.nonlcon = options.Constraint;
    elseif ~isfield(problem, 'nonlcon')
        problem.nonlcon = [];
    end
    if isfield(problem, 'rngstate') && ~isempty(problem.rngstate)
        swarmfit.internal.optimizers.Generators.restore(problem.rngstate);
    end
    rngstate = swarmfit.internal.optimizers.Generators.snapshot();
    target = struct('objective', swarmfit.internal.optimizers.as_function(problem.objective, 'The objective'), ...
                    'nonlcon', []);
    if ~isempty(problem.nonlcon)
        target.nonlcon = swarmfit.internal.optimizers.as_function(problem.nonlcon, 'The nonlinear constraint');
    end

    job = pso_mex('optimizer_new', solver, for_machine(problem, options), with_names_for_operators(options));
    if isfield(job, 'refusal')
        ending = refusal(job.refusal);
    else
        is_shown = ~strcmp(job.options.display, 'off');
        handle = job.handle;
        cleanup = onCleanup(@() swarmfit.internal.running.end_run('optimizer_free', handle, is_shown));
        ending = search(solver, job, problem, options, swarmfit.internal.optimizers.evaluator(target, job.options));
    end
    ending.rngstate = rngstate;
    [x, fval, exitflag] = deal(ending.bestx, ending.bestfval, ending.exitflag);
    if ~strcmp(job.options.display, 'off')
        fprintf('%s\n', ending.message);
    end
end

function ending = search(solver, job, problem, options, evaluate)
    handle = job.handle;
    watchers = swarmfit.internal.optimizers.Watchers(solver, job, options);
    hybrid = swarmfit.internal.optimizers.Hybrid(job, problem, options);
    created = swarmfit.internal.optimizers.created_points(solver, job, problem, options);
    if job.isResumed
        swarmfit.internal.optimizers.Generators.unpack(job.generators);
    end
    points = pso_mex('optimizer_begin', handle, generators_for(job), created);
    is_watched = watchers.is_watching();

    while ~isempty(points)
        [costs, c, ceq] = evaluate(points);
        [points, news] = pso_mex('optimizer_tell', handle, costs, c, ceq);
        [is_iteration, has_resumed, should_save] = deal(news(1), news(2), news(3));
        if is_watched && (is_iteration || has_resumed) && watchers.update()
            pso_mex('optimizer_stop', handle);
            break
        end
        if has_resumed
            swarmfit.internal.optimizers.Generators.unpack(job.generators);
        elseif should_save
            pso_mex('optimizer_save', handle, generators_for(job));
        end
    end

    hybridflag = hybrid.run(evaluate);
    ending = pso_mex('optimizer_result', handle, true);
    [values, ending.violation] = pso_mex('optimizer_state', handle);
    for name = fieldnames(values)'
        ending.(name{1}) = values.(name{1});
    end
    ending.hybridflag = hybridflag;
    watchers.finish();
end

function numbers = generators_for(job)
    numbers = [];
    if job.keepsCheckpoint
        numbers = swarmfit.internal.optimizers.Generators.pack();
    end
end

function fields = for_machine(problem, options)
    fields = struct('label', [label_of(problem.objective), ';', label_of(problem.nonlcon)], ...
                    'isConstrained', ~isempty(problem.nonlcon), 'code', '');
    if isfield(options, 'Checkpoint') && ~isempty(options.Checkpoint)
        fields.code = swarmfit.internal.running.source_of({problem.objective, problem.nonlcon});
    end
    for name = {'nvars', 'lb', 'ub', 'A', 'b', 'Aeq', 'beq', 'intcon'}
        if isfield(problem, name{1})
            value = problem.(name{1});
            if isnumeric(value) && ~ismatrix(value)
                value = value(:);
            elseif issparse(value) && numel(value) <= 1e7
                value = full(value);
            end
            fields.(name{1}) = value;
        end
    end
end

function label = label_of(given)
    % The two hosts space a handle's text differently.
    if iscell(given) && ~isempty(given)
        given = given{1};
    end
    label = swarmfit.internal.options.function_name(given);
    label = label(~ismember(label, sprintf(' \f\n\r\t\v')));
end

function options = with_names_for_operators(options)
    for name = {'SelectionFcn', 'CrossoverFcn', 'MutationFcn', 'FitnessScalingFcn'}
        if isfield(options, name{1})
            value = options.(name{1});
            if iscell(value) && isscalar(value)
                value = value{1};
            end
            if isa(value, 'function_handle')
                value = swarmfit.internal.options.function_name(value);
            end
            options.(name{1}) = value;
        end
    end
end

function ending = refusal(message)
    ending = struct('bestx', [], 'bestfval', [], 'exitflag', -2, 'message', message, 'iteration', 0, ...
                    'funccount', 0, 'violation', [], 'hybridflag', [], 'seed', [], 'history', zeros(0, 2), ...
                    'swarm', [], 'swarmfvals', []);
end
