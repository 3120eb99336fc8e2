function problem = simulated_problem(variant)
    % SIMULATED_PROBLEM A twitch of a million filaments, whose residuals count as a share of its peak.
    %   Variant 0 is the default parameters under the test transient. Any other draws both at random, until the
    %   twitch rises from near rest to a force of 0.05 or more.
    problem.model = swarmfit.filament('Time', 0:5:500);
    truth = problem.model.defaults;
    rand('state', variant);
    while variant > 0
        t = (0:500)';
        shape = exp(-t / (70 + 110 * rand())) - exp(-t / (10 + 20 * rand()));
        calcium = 0.05 + 0.15 * rand() + (0.5 + rand()) * shape / max(shape);
        model = swarmfit.filament('Calcium', [t, calcium], 'Time', 0:5:500);
        share = rand(1, 12);
        truth = model.lower + share .* (model.upper - model.lower);
        truth(model.log10) = model.lower(model.log10) .* ...
                             (model.upper(model.log10) ./ model.lower(model.log10)).^share(model.log10);
        [force, ~, ~] = swarmfit.simulate(model, truth, 'Repetitions', 2048, 'Seed', 1);
        if max(force) >= 0.05 && max(force) > 5 * force(1) && force(end) < 0.7 * max(force)
            problem.model = model;
            break
        end
    end
    problem.data = swarmfit.simulate(problem.model, truth, 'Repetitions', 2^20, 'Seed', 2)';
    problem.sigma = max(problem.data);
    problem.options = {};
end
