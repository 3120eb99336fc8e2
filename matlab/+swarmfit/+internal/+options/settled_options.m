function options = settled_options(solver, job, options)
    % SETTLED_OPTIONS The options as a user's callback gets them: every field, and the sizes filled in.
    options = swarmfit.options(solver, options);
    if strcmp(solver, 'ga')
        options.PopulationSize = job.size;
        options.MaxGenerations = job.iterations;
        options.EliteCount = job.eliteCount;
        options.CrossoverFraction = job.crossoverFraction;
        if isempty(options.InitialPopulationRange)
            span = 20;
            low = job.lb;
            low(isinf(job.lb)) = job.ub(isinf(job.lb)) - span;
            low(isinf(low)) = -span / 2;
            high = job.ub;
            high(isinf(high)) = low(isinf(high)) + span;
            options.InitialPopulationRange = [low; high];
        end
    else
        options.SwarmSize = job.size;
        options.MaxIterations = job.iterations;
        if isempty(options.InitialSwarmSpan)
            options.InitialSwarmSpan = repmat(2000, size(job.lb));
        end
    end
end
