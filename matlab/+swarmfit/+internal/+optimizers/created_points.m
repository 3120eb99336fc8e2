function points = created_points(solver, job, problem, options)
    % CREATED_POINTS What the user's CreationFcn returns; [] where ours serves, or a checkpoint has the points.
    points = [];
    if ~isfield(options, 'CreationFcn') || isempty(options.CreationFcn)
        return
    end
    built_in = {'pswcreationuniform', 'gacreationuniform', 'gacreationuniformint', 'gacreationlinearfeasible'};
    if any(strcmp(swarmfit.internal.options.function_name(options.CreationFcn), built_in)) || job.isResumed
        return
    end
    create = swarmfit.internal.optimizers.as_function(options.CreationFcn, 'CreationFcn');
    options = swarmfit.internal.options.settled_options(solver, job, options);
    if strcmp(solver, 'ga')
        points = create(numel(job.lb), problem.objective, options);
    else
        points = create(struct('solver', solver, 'objective', problem.objective, 'nvars', numel(job.lb), ...
                               'lb', job.lb, 'ub', job.ub, 'options', options));
    end
end
