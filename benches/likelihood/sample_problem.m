function problem = sample_problem(name, seed, rows)
    % SAMPLE_PROBLEM Simulated samples, with their model, options, truth and exact log likelihood.
    switch name
        case 'telegraph'
            file = fullfile(fileparts(which('pso_mex')), 'examples', 'models', 'telegraph.cu');
            model = swarmfit.model(file, 'Parameters', {'on', 'off', 'transcription'}, 'Time', 8, ...
                                   'Lower', [0.05, 0.05, 1], 'Upper', [10, 10, 300], 'Log10', true);
            [truth, density] = deal([0.6, 1.2, 30], @master_equation);
        case 'mixture'
            model = model_from_text('out.record(0, rng.exponential() * p[rng.uniform() < p[0] ? 1 : 2]);', ...
                                    'Parameters', {'share', 'fast', 'slow'}, 'Outputs', 1, ...
                                    'Lower', [0, 0.01, 2], 'Upper', [1, 2, 1000], 'Log10', [false, true, true]);
            truth = [0.6, 0.5, 6];
            density = @(x, y) x(1) * exp(-y / x(2)) / x(2) + (1 - x(1)) * exp(-y / x(3)) / x(3);
        case 'diffusion'
            model = diffusion_model(1, 0.002, 0, 'Lower', [-5, 0.2, 0], 'Upper', [5, 2, 1]);
            [truth, density] = deal([1.2, 0.7, 0.3], @(x, y) diffusion_density(y(:, 1), y(:, 2) - x(3), x(1), x(2)));
    end
    data = reshape(swarmfit.simulate(model, truth, 'Raw', true, 'Repetitions', rows, 'Seed', 1e6 + seed), [], rows)';
    problem = struct('model', model, 'data', data, 'options', {{'Observed', 'samples'}}, 'truth', truth, ...
                     'log_likelihood', @(x) sum(log(max(density(x, data), realmin))));
end

function chances = master_equation(x, counts)
    % At time 8, from an empty cell whose gene is off. The states are the counts with the gene off, and then with it on.
    most = max(counts) + 25;
    decay = diag(1:most, 1) - diag(0:most);
    making = x(3) * (diag(ones(1, most), -1) - diag([ones(1, most), 0]));
    rates = blkdiag(decay, decay + making) + kron([-x(1), x(2); x(1), -x(2)], eye(most + 1));
    % By uniformization: a Poisson mixture of the steps of a discrete chain.
    fastest = max(-diag(rates));
    [step, mean_steps] = deal(sparse(eye(2 * most + 2) + rates / fastest), 8 * fastest);
    steps = 0:ceil(mean_steps + 8 * sqrt(mean_steps));
    [state, chain] = deal(0, full(eye(2 * most + 2, 1)));
    for weight = exp(steps * log(mean_steps) - mean_steps - gammaln(steps + 1))
        state = state + weight * chain;
        chain = step * chain;
    end
    chances = state(counts + 1) + state(counts + most + 2);
end
