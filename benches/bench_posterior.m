function bench_posterior(parts, seeds)
    % BENCH_POSTERIOR Default posteriors, against exact ones, reference samples and known truths.
    %   PARTS names those to run, and SEEDS are those of the twitches and of the groups.

    addpath(fullfile(fileparts(mfilename('fullpath')), 'posterior'));
    warning('off', 'all');
    if nargin < 1
        parts = {'exact', 'sbibm', 'twitch', 'groups'};
    end
    if nargin < 2
        % These played no part in tuning.
        seeds = 201:230;
    end
    machine = swarmfit.info();
    devices = {'cpu', 'gpu'};
    devices = devices(1 + ~isempty(machine.gpu):-1:1);
    for part = parts
        for device = devices
            fprintf('\nPosteriors, %s, on the %s\n', part{1}, upper(device{1}));
            options = {'Device', device{1}, 'Display', 'off', 'Plot', false};
            % On the CPU the filament takes minutes, so it runs once.
            own = seeds(1:1 + (end - 1) * strcmp(device{1}, 'gpu'));
            feval(part{1}, own, options);
        end
    end
end

function exact(~, options)
    names = {'normal', 'unknown noise', 'poisson', 'binomial', 'two modes', 'scale and offset', 'narrow mode', ...
             'five rows', '300 rows'};
    fprintf('  The worst of three data sets. A mean errs by 0.022 deviations by chance, and a deviation by 1.6%%.\n');
    for k = [1:9, -(1:6)]
        run = @(seed) against_quadrature(exact_problem(names{abs(k)}, seed, k < 0), 'Seed', seed, ...
                                         'Realizations', Inf, options{:});
        outcomes = arrayfun(run, 101:103);
        worst = @(name) norm([outcomes.(name)], Inf);
        is_met = worst('means') < 0.08 && worst('deviations') < 0.06 && worst('evidence') < 0.1 && ...
                 worst('share') < 0.03 && all([outcomes.reliable]);
        fprintf('  %-24s means %.3f, deviations %.1f%%, log evidence %.3f, share %.3f, %.1f s %s\n', ...
                [names{abs(k)}, repmat(', random', 1, k < 0)], worst('means'), 100 * worst('deviations'), ...
                worst('evidence'), worst('share'), median([outcomes.seconds]), verdict(is_met, 'chance, 0.1, 0.03'));
    end
end

function sbibm(~, options)
    if isempty(getenv('SWARMFIT_DATA'))
        fprintf('  Not run. They need the reference samples under SWARMFIT_DATA.\n');
        return
    end
    file = [tempname(), '.csv'];
    tasks = {'two_moons', 'gaussian_mixture', 'slcp', 'gaussian_linear', 'sir', 'lotka_volterra'};
    for task = tasks
        for number = 1:2
            given = sbibm_problem(task{1}, number);
            post = swarmfit.sample(given{:}, 'Samples', 10000, 'Seed', 100 + number, options{:});
            dlmwrite(file, post.samples, 'precision', 9);
            [~, printed] = system(sprintf(['${PEER_PYTHON:-python3} benches/posterior/c2st.py ''%s'' ' ...
                                           '"$SWARMFIT_DATA"' ...
                                           '/posteriors/%s/%d/reference_posterior_samples.csv.bz2'], ...
                                          file, task{1}, number));
            [score, most] = deal(str2double(printed), 0.53 + 0.02 * strcmp(task{1}, 'slcp'));
            fprintf('  %-17s %d: C2ST %.3f, %.1e repetitions, reliable %d, %.1f s %s\n', task{1}, number, score, ...
                    post.totalRepetitions, post.reliable, post.seconds, ...
                    verdict(score <= most && post.seconds <= 10, sprintf('%g in 10 s', most)));
        end
    end
    delete(file);
end

function twitch(seeds, options)
    [ranks, errors, seconds, gaps, reliable] = deal([]);
    for seed = seeds
        [given, truth] = twitch_case(seed);
        post = swarmfit.sample(given{:}, 'Seed', seed, options{:});
        ranks(end + 1, :) = mean(post.samples < truth); %#ok<AGROW>
        [errors(end + 1), seconds(end + 1), reliable(end + 1)] = deal(post.emulatorError, post.seconds, post.reliable);
        if numel(seeds) > 1 && any(seed == seeds(1:min(end, 4)))
            again = swarmfit.sample(given{:}, 'Seed', seed + 1000, options{:});
            gaps(end + 1) = max(max(abs(places(post) - places(again)))); %#ok<AGROW>
        end
    end
    covered = 100 * [mean(abs(ranks(:) - 0.5) < 0.25), mean(abs(ranks(:) - 0.5) < 0.45)];
    fprintf('  %d truths, %d reliable. Intervals of 50 and 90%% cover %.0f and %.0f%% %s\n', numel(seeds), ...
            sum(reliable), covered, verdict(all(abs(covered - [50, 90]) <= 6), '6 points'));
    fprintf('  The emulator errs by %.2f, at most %.2f %s\n', median(errors), max(errors), ...
            verdict(max(errors) < 2, '2'));
    fprintf('  %.1f s, at most %.1f %s\n', median(seconds), max(seconds), verdict(median(seconds) <= 10, '10 s'));
    if ~isempty(gaps)
        fprintf('  Two seeds'' quantiles differ by %sof a range %s\n', sprintf('%.3f ', gaps), ...
                verdict(max(gaps) <= 0.08, '0.08'));
    end
end

function shares = places(post)
    % The 10, 50 and 90% points, as shares of the range between the bounds.
    values = [post.lower; post.upper; sort(post.samples)];
    values(:, post.log10) = log(values(:, post.log10));
    shares = (values(2 + round([0.1, 0.5, 0.9] * (end - 2)), :) - values(1, :)) ./ diff(values(1:2, :));
end

function groups(seeds, options)
    for seed = seeds(1:min(end, 3))
        given = filament_groups(struct('g', 0.5), seed);
        post = swarmfit.sample(given{:}, 'Separate', 'g', options{:});
        ends = post.ratios.ci;
        fprintf('  %s: %.3f (%.3f to %.3f), emulator %.2f, reliable %d, %.1f s %s\n', post.ratios.names{1}, ...
                post.ratios.median, ends, post.emulatorError, post.reliable, post.seconds, ...
                verdict(ends(1) <= 0.5 && ends(2) >= 0.5 && ends(2) < 1 && post.seconds <= 30, '0.5, not 1, in 30 s'));
    end
end
