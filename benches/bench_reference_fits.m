function bench_reference_fits(parts, varargin)
    % BENCH_REFERENCE_FITS Default fits of published problems with known answers, over five seeds.
    %   PARTS holds 'nist', 'recovery' (within its budget) or 'default' (the same without one, on the GPU).
    %   Further arguments are options of each fit.

    if isempty(getenv('SWARMFIT_DATA'))
        fprintf('\nReference fits: not run. They need the folders nist and recovery under SWARMFIT_DATA.\n');
        return
    elseif nargin == 0
        parts = {'nist', 'recovery', 'default'};
    end
    addpath(fullfile(fileparts(mfilename('fullpath')), 'calibration'), fullfile(getenv('SWARMFIT_DATA'), 'recovery'));
    warning('off', 'all');
    fit = @(problem, seed, options) swarmfit.fit(problem.model, problem.data, 'Seed', seed, 'Display', 'off', ...
                                                 'Plot', false, options{:}, varargin{:});
    if any(strcmp(parts, 'nist'))
        regressions(fit);
    end
    if any(strcmp(parts, 'recovery'))
        recoveries(fit, {'Budget', 20000}, 19);
    end
    machine = swarmfit.info();
    if any(strcmp(parts, 'default')) && ~isempty(machine.gpu)
        recoveries(fit, {}, 24);
    end
end

function regressions(fit)
    % Solved: chi-square lies within 0.1 of the certified minimum. Misled: it is over 4 worse, and reliable.
    fprintf('\nNIST''s nonlinear regression problems\n');
    files = dir(fullfile(getenv('SWARMFIT_DATA'), 'nist', '*.dat'));
    [rise, reliable, seconds, width] = deal(zeros(5, numel(files)));
    for k = 1:numel(files)
        problem = nist_problem(fullfile(files(k).folder, files(k).name));
        count = numel(problem.data);
        for seed = 1:5
            result = fit(problem, seed, {});
            rise(seed, k) = (result.cost^2 * count / problem.least_squares - 1) * (count - numel(result.x));
            [reliable(seed, k), seconds(seed, k)] = deal(result.reliable, result.seconds);
            width(seed, k) = median(diff(result.ci, 1, 2) ./ (2 * 1.96 * problem.deviations));
        end
        fprintf('  %-13s solved %d, %.2f s, intervals %.1f times the certified ones, %s\n', files(k).name, ...
                sum(rise(:, k) < 0.1), median(seconds(:, k)), median(width(:, k)), ...
                strjoin(unique(result.status), ', '));
    end
    [solved, misled, usual] = deal(sum(rise(:) < 0.1), sum(~(rise(:) < 4) & reliable(:)), median(seconds(:)));
    fprintf('  Solved %d of %d, misled %d, in a median of %.2f s %s\n', solved, numel(rise), misled, usual, ...
            verdict(solved >= 0.95 * numel(rise) && misled == 0 && usual < 1, '95%, none, 1 s'));
end

function recoveries(fit, options, target)
    % A fit succeeds if every parameter lies within a factor of 2 of the truth.
    fprintf('\nPyBNF''s recovery problems: the worst factor from the truth\n');
    successes = 0;
    for name = {'HlavacekFast', 'McKane', 'Shahrezaei', 'Lin', 'Munsky'}
        problem = recovery_problem(name{1});
        sigma = problem.sd / sqrt(problem.replicates);
        problem.data(sigma == 0) = NaN;
        sigma(sigma == 0) = 1;
        results = arrayfun(@(seed) fit(problem, seed, [{'Sigma', sigma}, options]), 1:5);
        factors = exp(max(abs(log(vertcat(results.x) ./ problem.truth)), [], 2));
        fprintf('  %-13s %s %.1f s\n', name{1}, sprintf('%5.2f ', factors), median([results.seconds]));
        successes = successes + sum(factors < 2);
    end
    fprintf('  %d of 25 %s\n', successes, verdict(successes >= target, sprintf('%d', target)));
end
