function bench_likelihood(parts, repeats, varargin)
    % BENCH_LIKELIHOOD Default fits by likelihood, against its exact maximum.
    %   PARTS names those to run, and REPEATS is the number of simulated data sets for each problem of samples.
    %   Further arguments are options of each fit.

    addpath(fullfile(fileparts(mfilename('fullpath')), 'likelihood'));
    warning('off', 'all');
    if nargin < 1
        parts = {'noise', 'telegraph', 'mixture', 'diffusion', 'decisions', 'rows', 'speed'};
    end
    if nargin < 2
        repeats = 100;
    end
    is_wanted = @(name) any(strcmp(name, parts));
    % These seeds played no part in tuning.
    fits = @(problem_of, count) arrayfun(@(seed) against_exact(problem_of(seed), seed, varargin{:}), 1000 + (1:count));
    fprintf('\nLikelihoods: the distance from the exact maximum in standard errors, and intervals over exact ones\n');
    noises = {'poisson', 'negbin', 'binomial', 'multinomial', 'lognormal', 'student'};
    for k = 1:numel(noises) * is_wanted('noise')
        for is_random = [false, true]
            outcomes = fits(@(seed) noise_problem(noises{k}, seed, is_random), 40 - 30 * is_random);
            is_met = median([outcomes.gap]) < 0.1 && abs(median([outcomes.widths]) - 1) < 0.1;
            report([noises{k}, repmat(', random', 1, is_random)], outcomes, verdict(is_met, '0.1 and 10%'));
        end
    end
    for problem = {'telegraph', 'mixture', 'diffusion'; 1000, 1000, 400}
        if is_wanted(problem{1})
            outcomes = fits(@(seed) sample_problem(problem{1}, seed, problem{2}), repeats);
            is_met = mean([outcomes.gap] < 0.3) >= 0.9 && abs(mean([outcomes.covered]) - 0.95) <= 0.04;
            report(problem{1}, outcomes, verdict(is_met, '0.3 nine times of ten, and 91 to 99%'));
        end
    end
    if is_wanted('decisions')
        decisions(min(repeats, 5), varargin);
    end
    for power = 4:6 * is_wanted('rows')
        outcome = against_exact(sample_problem('mixture', 1001, 10^power), 1001, varargin{:});
        fprintf('  %7d rows: distance %.2f, in %.1f s\n', 10^power, outcome.gap, outcome.result.seconds);
    end
    if is_wanted('speed')
        trials_a_second();
    end
end

function report(name, outcomes, judgement)
    [results, gaps, widths] = deal([outcomes.result], sort([outcomes.gap]), sort([outcomes.widths]));
    fprintf(['  %-20s %3d fits: distance %.3f, 90%% %.3f; widths %.2f, 90%% %.2f; covered %.1f%%; ' ...
             'lack of fit %.0f%%; log likelihood %+.2f; %.2f s %s\n'], ...
            name, numel(outcomes), median(gaps), gaps(ceil(0.9 * end)), ...
            median(widths), widths(ceil(0.9 * end)), 100 * mean([outcomes.covered]), ...
            100 * mean([results.lackOfFit]), median([outcomes.excess]), median([results.seconds]), judgement);
end

function decisions(count, options)
    if isempty(getenv('SWARMFIT_DATA'))
        fprintf('  Decisions: not run. They need the folder decisions under SWARMFIT_DATA.\n');
        return
    end
    problem = decisions_problem(0.005);
    against_exact(problem, 1, options{:}, 'Budget', 1e4);  % a warm-up
    for seed = 1000 + (1:count)
        outcome = against_exact(problem, seed, options{:});
        result = outcome.result;
        shortfall = problem.log_likelihood(outcome.best) - problem.log_likelihood(result.x);
        most = 2 + 58 * strcmp(result.device, 'cpu');
        fprintf('  Decisions: %s, %.2f under the exact maximum, widths %s, in %.1f s %s\n', mat2str(result.x, 4), ...
                shortfall, mat2str(outcome.widths, 2), result.seconds, ...
                verdict(shortfall < 1 && result.seconds < most, sprintf('1, in %d s', most)));
    end
end

function trials_a_second()
    [~, printed] = system('${PEER_PYTHON:-python3} benches/likelihood/peer.py 2>&1');
    peer = sscanf(regexp(printed, '(?<=peer ).*', 'match', 'once'), '%f');
    if numel(peer) ~= 2
        fprintf('  Trials a second: not run. ssm-simulators said: %s\n', printed);
        return
    end
    % The mean time of a decision is tanh(1). The peer's plain steps make it 3% longer.
    assert_near(peer(2), 0.3 + tanh(1), 0.05);
    machine = swarmfit.info();
    devices = {'cpu', 2^16, 2, {'Threads', 1}; 'gpu', 2^24, 3000, {}};
    for k = 1:1 + ~isempty(machine.gpu)
        [device, trials, target, threads] = devices{k, :};
        model = diffusion_model(1, 0.001, 0, 'Device', device, 'Compile', 'specialized');
        call = @() swarmfit.simulate(model, [1, 1, 0.3], 'Repetitions', trials, 'Device', device, threads{:});
        assert_near(reshape(call(), 1, 2), [1 / (1 + exp(-2)), 0.3 + tanh(1)], 0.001 + 3 / sqrt(trials));
        rate = trials / median_seconds(call, 3);
        fprintf('  Trials a second on the %s: %.3g, which is %.3g times the %.3g of ssm-simulators %s\n', ...
                upper(device), rate, rate / peer(1), peer(1), verdict(rate >= target * peer(1), num2str(target)));
    end
end
