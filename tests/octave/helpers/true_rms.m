function score = true_rms(problem, result, repetitions)
    % TRUE_RMS The residual of a fit's parameters, simulated afresh and laid over the data here.
    model = swarmfit.filament('Calcium', problem.model.calcium);
    force = swarmfit.simulate(model, result.x, 'Repetitions', repetitions, 'Seed', 987654321);
    times = min(max(problem.model.time - result.delay, model.time(1)), model.time(end));
    prediction = result.scale * interp1(model.time, force(:), times) + result.offset;
    score = sqrt(mean((prediction - problem.data).^2));
end
