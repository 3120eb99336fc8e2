function bench_fit(varargin)
    % BENCH_FIT The default search against the classic swarm on the GPU, as true RMS residuals over seven seeds.
    %   Arguments choose among the parts 'simulated', 'tissue', 'skinned' and 'others'.

    machine = swarmfit.info();
    if isempty(machine.gpu) || isempty(getenv('SWARMFIT_DATA'))
        fprintf('\nFits: not run. They need a GPU, and the measured files under SWARMFIT_DATA.\n');
        return
    end
    warning('off', 'swarmfit:fit:nearWorkLimit');
    small = {'Budget', 2e6};
    classic = {'Method', 'pso', 'SwarmSize', 6, 'MaxIterations', 300, 'Repetitions', 1024, 'Rescore', 0, ...
               'Intervals', false};
    % A name, a problem, the unit of its scores, the two targets for them, and that for the seconds.
    cases = {'simulated', simulated_problem(0), 0.01, 1.0, 0.5, 5
             'tissue', tissue_problem(), 0.01, 5.5, 3.8, 10
             'skinned', skinned_problem(), 1, 2.5, 1.1, 30};
    fprintf('\nFits: true RMS residuals, from 131072 fresh repetitions\n');
    is_wanted = @(name) isempty(varargin) || any(strcmp(name, varargin));
    for k = find(cellfun(is_wanted, cases(:, 1)))'
        [name, problem, unit, within_budget, by_default, limit] = cases{k, :};
        scores = report([name ', 2M'], repmat({problem}, 1, 7), unit, small);
        fprintf('%s\n', verdict(median(scores) <= within_budget, sprintf('median %g', within_budget)));
        peer = report([name ', classic'], repmat({problem}, 1, 3), unit, classic);
        fprintf('%.1f times that of the default search\n', median(peer) / median(scores));
        [scores, seconds] = report([name ', default'], repmat({problem}, 1, 7), unit, {});
        fprintf('%s\n', verdict(sum(scores <= by_default & seconds <= limit) >= 6, ...
                                sprintf('%g within %d s, six times', by_default, limit)));
    end
    if ~is_wanted('others')
        return
    end
    scores = report('other twitches', arrayfun(@simulated_problem, 1:7, 'UniformOutput', false), 0.01, {});
    fprintf('%s\n', verdict(sum(scores <= 0.5) >= 6, '0.5, six times'));
    [problem, error_of_mean] = second_tissue();
    report('second tissue', {problem, problem}, 0.01, {});
    fprintf('The mean beat has a standard error of %.2f\n', 100 * error_of_mean);
end

function [scores, seconds] = report(name, problems, unit, options)
    % Each problem gets the next seed.
    [scores, seconds, gaps] = deal(zeros(size(problems)));
    for seed = 1:numel(problems)
        problem = problems{seed};
        started = tic();
        result = swarmfit.fit(problem.model, problem.data, problem.options{:}, options{:}, 'Seed', seed, ...
                              'Device', 'gpu', 'Display', 'off', 'Plot', false);
        seconds(seed) = toc(started);
        scores(seed) = true_rms(problem, result, 131072) / unit;
        % Noise adds to a cost, so this rerun has as many repetitions as the reported one, and as large an error.
        if ~any(strcmp(problem.options, 'Sigma'))
            problem.sigma = 1;
        end
        gaps(seed) = (result.cost - true_rms(problem, result, result.finalRepetitions)) / result.costSE / sqrt(2);
    end
    fprintf('  %-18s %s median %.2f; %.1f s, at most %.1f; cost within %.1f SE of a rerun. ', name, ...
            sprintf('%.2f ', scores), median(scores), median(seconds), max(seconds), max(abs(gaps)));
end

function [problem, error_of_mean] = second_tissue()
    problem = tissue_problem();
    train = swarmfit.readtrace(fullfile(getenv('SWARMFIT_DATA'), 'twitch', 'new_A6_tsv.tsv'), 'TimeUnit', 0.01);
    [beat, se] = swarmfit.beats(train);
    range = max(beat(:, 2)) - min(beat(:, 2));
    problem.data = (beat(:, 2) - min(beat(:, 2))) / range;
    problem.model = swarmfit.filament('Calcium', problem.model.calcium, 'Time', beat(:, 1) - beat(1, 1));
    error_of_mean = sqrt(mean(se.^2)) / range;
end
