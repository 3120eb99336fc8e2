function score = true_rms(problem, result, repetitions)
    % TRUE_RMS The residual of a fit's parameters, simulated afresh and laid over the data here.
    [models, data, sigmas] = deal({problem.model}, {problem.data}, {1});
    if isfield(problem, 'sigma')
        sigmas = {problem.sigma};
    end
    if iscell(problem.model)
        [models, data, sigmas] = deal(problem.model, problem.data, problem.sigma);
    end
    residuals = [];
    for k = 1:numel(models)
        simulate = @(model) swarmfit.simulate(model, result.x, 'Repetitions', repetitions, 'Seed', 987654321)';
        if result.delay(k) == 0
            force = simulate(models{k});
        else
            fine = swarmfit.filament('Calcium', models{k}.calcium);
            times = min(max(models{k}.time - result.delay(k), fine.time(1)), fine.time(end));
            force = interp1(fine.time, simulate(fine), times);
        end
        residuals = [residuals; (result.scale(k) * force + result.offset(k) - data{k}(:)) ./ sigmas{k}(:)]; %#ok<AGROW>
    end
    score = sqrt(mean(residuals.^2));
end
