function problem = noise_problem(noise, seed, is_random)
    % NOISE_PROBLEM Simulated data under one Noise, with their model, options, truth and exact log likelihood.
    %   The truth ends with any dispersions. A random model has the same mean as the exact one.
    t = (0.25:0.25:25)';
    [curve, formula] = deal(@(x) x(1) * exp(-t / x(2)) + x(3), 'p[0] * exp(-t / p[1]) + p[2]');
    [truth, lower, upper, options] = deal([40, 4, 1.5], [0, 0.01, 0], [1e4, 1e3, 1e3], {});
    rand('state', seed);
    randn('state', seed);
    randg('state', seed);
    randp('state', seed);
    switch noise
        case 'poisson'
            y = randp(curve(truth));
            terms = @(x) y .* log(curve(x)) - curve(x) - gammaln(y + 1);
        case 'negbin'
            truth(4) = 4;
            y = randp(curve(truth) .* randg(4, size(t)) / 4);
            terms = @(x) gammaln(y + x(4)) - gammaln(x(4)) - gammaln(y + 1) + y .* log(curve(x) / x(4)) - ...
                (y + x(4)) .* log1p(curve(x) / x(4));
        case 'lognormal'
            truth(4) = 0.3;
            y = curve(truth) .* exp(0.3 * randn(size(t)));
            terms = @(x) -(log(y ./ curve(x)) / x(4)).^2 / 2 - log(sqrt(2 * pi) * x(4) * y);
        case 'student'
            truth(4:5) = [0.7, 3];
            y = curve(truth) + 0.7 * randn(size(t)) ./ sqrt(randg(1.5, size(t)) / 1.5);
            terms = @(x) gammaln((x(5) + 1) / 2) - gammaln(x(5) / 2) - log(sqrt(pi * x(5)) * x(4)) - ...
                (x(5) + 1) / 2 * log1p(((y - curve(x)) / x(4)).^2 / x(5));
        case 'binomial'
            [truth, upper, options] = deal([0.8, 4, 0.05], [1, 1e3, 1], {'Trials', 30});
            y = sum(rand(numel(t), 30) < curve(truth), 2);
            terms = @(x) real(y .* log(curve(x)) + (30 - y) .* log(1 - curve(x))) + gammaln(31) - gammaln(y + 1) - ...
                gammaln(31 - y);
        case 'multinomial'
            % A histogram of two exponentials' waits, of which the longest fall beyond it.
            [truth, lower, upper, options] = deal([0.6, 1, 8], [0, 0.1, 3], [1, 3, 100], {'Trials', 2000});
            survival = @(x, t) x(1) * exp(-t / x(2)) + (1 - x(1)) * exp(-t / x(3));
            curve = @(x) survival(x, t - 0.25) - survival(x, t);
            formula = 'p[0] * exp(-t / p[1]) * expm1(0.25 / p[1]) + (1 - p[0]) * exp(-t / p[2]) * expm1(0.25 / p[2])';
            y = diff([0; sum(rand(1, 2000) < cumsum(curve(truth)), 2)]);
            counts = [y; 2000 - sum(y)];
            terms = @(x) [real(counts .* log([curve(x); survival(x, 25)])) - gammaln(counts + 1); gammaln(2001)];
    end
    body = sprintf('for (int k = 0; k < out.size(); k++) { real t = out.time(k); out.record(k, %s); }', formula);
    if is_random && strcmp(noise, 'multinomial')
        body = 'real k = 4 * rng.exponential() * p[rng.uniform() < p[0] ? 1 : 2]; if (k < 100) out.record((int)k, 1);';
    elseif is_random
        body = ['real life = p[1] * rng.exponential();' ...
                'for (int k = 0; k < out.size(); k++) out.record(k, p[0] * (out.time(k) < life) + p[2]);'];
    end
    model = model_from_text(body, 'Parameters', {'a', 'b', 'c'}, 'Time', t, 'Lower', lower, 'Upper', upper);
    problem = struct('model', model, 'data', y, 'options', {[{'Noise', noise}, options]}, 'truth', truth, ...
                     'log_likelihood', @(x) sum(terms(x)));
end
