function runs = timed_fits(name, seeds, varargin)
    % TIMED_FITS Fits a problem once for each seed, after a warm-up. Further arguments are options of each fit.
    %   RUNS has a row for each seed: the true RMS residual, the seconds, and how far the reported cost lies from that
    %   of a rerun, in standard errors. The residual is in percent, except where the data have error bars.

    warning('off', 'all');
    fit = @(problem, seed, options) swarmfit.fit(problem.model, problem.data, problem.options{:}, varargin{:}, ...
                                                 options{:}, 'Seed', seed, 'Display', 'off', 'Plot', false);
    runs = zeros(numel(seeds), 3);
    fit(problem_of(name, seeds(1)), 1, {'MaxIterations', 12, 'Repetitions', 32, 'SwarmSize', 12, 'Intervals', false});
    for k = 1:numel(seeds)
        problem = problem_of(name, seeds(k));
        started = tic();
        result = fit(problem, seeds(k), {});
        seconds = toc(started);
        has_error_bars = any(strcmp(problem.options, 'Sigma'));
        score = true_rms(problem, result, 131072) * (1 + 99 * ~has_error_bars);
        % Noise adds to a cost, so this rerun has as many repetitions as the reported one, and as large an error.
        if ~has_error_bars
            problem.sigma = 1;
        end
        gap = (result.cost - true_rms(problem, result, result.finalRepetitions)) / result.costSE / sqrt(2);
        runs(k, :) = [score, seconds, gap];
    end
end

function problem = problem_of(name, seed)
    switch name
        case 'simulated'
            problem = simulated_problem(0);
        case 'other twitches'
            problem = simulated_problem(seed);
        case 'skinned'
            problem = skinned_problem();
        otherwise
            problem = tissue_problem();
    end
    if strcmp(name, 'second tissue')
        train = swarmfit.readtrace(fullfile(getenv('SWARMFIT_DATA'), 'twitch', 'new_A6_tsv.tsv'), 'TimeUnit', 0.01);
        beat = swarmfit.beats(train);
        problem.data = (beat(:, 2) - min(beat(:, 2))) / (max(beat(:, 2)) - min(beat(:, 2)));
        problem.model = swarmfit.filament('Calcium', problem.model.calcium, 'Time', beat(:, 1) - beat(1, 1));
    end
end
