function bench_fit(parts, counts)
    % BENCH_FIT Default fits of the filament, as true RMS residuals, beside the first release and the classic swarm.
    %   PARTS names those to run. COUNTS has the numbers of seeds: ours on the GPU, and those of all that is slower.

    machine = swarmfit.info();
    if isempty(machine.gpu) || isempty(getenv('SWARMFIT_DATA'))
        fprintf('\nFits: not run. They need a GPU, and the measured files under SWARMFIT_DATA.\n');
        return
    end
    if nargin < 1
        parts = {'memory', 'simulated', 'tissue', 'skinned', 'other twitches', 'second tissue', 'classic', 'groups', ...
                 'cpu'};
    end
    if nargin < 2
        counts = [10, 3];
    end
    % These seeds played no part in tuning.
    [seeds, few] = deal(100 + (1:counts(1)), 100 + (1:counts(2)));
    is_wanted = @(name) any(strcmp(name, parts));
    fprintf('\nFits: true RMS residuals, from 131072 fresh repetitions\n');
    if is_wanted('memory')
        for budget = [2e6, 2e7, 2e8]
            runs = timed_fits('simulated', 1, 'Budget', budget, 'Device', 'gpu');
            fprintf('  A Budget of %g: %.2f in %.1f s, and a peak memory of %.0f MiB\n', budget, runs(1:2), ...
                    peak_mebibytes());
        end
    end
    % A name, and the score and the seconds that nine seeds of ten are to reach.
    cases = {'simulated', 0.35, 1; 'tissue', 3.8, 2.5; 'skinned', 1, 5
             'other twitches', [], []; 'second tissue', [], []};
    for k = find(cellfun(is_wanted, cases(:, 1)))'
        [name, score, seconds] = cases{k, :};
        runs = timed_fits(name, seeds, 'Device', 'gpu');
        report(name, runs);
        if ~isempty(score)
            [is_good, is_quick] = deal(runs(:, 1) <= score, runs(:, 2) <= seconds);
            fprintf('    %d reach the score, %d the time, and %d both %s\n', ...
                    sum([is_good, is_quick, is_good & is_quick]), ...
                    verdict(mean(is_good & is_quick) >= 0.9, sprintf('%g in %g s, nine times of ten', score, seconds)));
        end
        beside_release(runs, name, few, 'Device', 'gpu');
    end
    if is_wanted('classic')
        for name = cases(1:3, 1)'
            report([name{1}, ', classic swarm'], ...
                   timed_fits(name{1}, few, 'Device', 'gpu', 'Method', 'pso', 'SwarmSize', 6, 'MaxIterations', 300, ...
                              'Repetitions', 1024, 'Rescore', 0, 'Intervals', false));
        end
    end
    if is_wanted('groups')
        model = swarmfit.filament('Time', 0:10:500);
        groups(model, {'f', 'g'});
        groups(model, model.names);
    end
    if is_wanted('cpu')
        cellfun(@(name) on_the_cpu(name, few), cases(1:2, 1));
    end
end

function report(name, runs)
    fprintf('  %-26s %smedian %.2f; %.2f s, at most %.2f; cost within %.1f SE of a rerun\n', name, ...
            sprintf('%.2f ', runs(:, 1)), median(runs(:, 1:2), 1), max(runs(:, 2)), max(abs(runs(:, 3))));
end

function ratios = beside_release(runs, name, varargin)
    % Our median score and time, over the release's.
    peer = in_release('timed_fits', name, varargin{:});
    if isempty(peer)
        fprintf('    The release was not run, since build/release does not hold it.\n');
        ratios = [];
        return
    end
    report('  the release', peer);
    ratios = median(runs(:, 1:2), 1) ./ median(peer(:, 1:2), 1);
    fprintf('    %.2f of its score, in %.2f of its time\n', ratios);
end

function on_the_cpu(name, seeds)
    runs = timed_fits(name, seeds, 'Device', 'cpu');
    report([name, ' on the CPU'], runs);
    ratios = beside_release(runs, name, seeds, 'Device', 'cpu');
    if ~isempty(ratios)
        fprintf('    %s\n', verdict(all(ratios <= [1, 1 / 3]), 'its score in a third of its time'));
    end
end

function groups(model, free)
    % Simulated twitches with 2% of noise, whose g spans a factor of 4. The first fit is a warm-up.
    randn('state', 1);
    seconds = [];
    for count = [3, 3, 30]
        truths = repmat(model.defaults, count, 1);
        truths(:, 6) = truths(:, 6) .* 2.^linspace(-1, 1, count)';
        exact = swarmfit.simulate(model, truths, 'Repetitions', 2^17, 'Seed', 2)';
        sigma = 0.02 * max(exact(:));
        labels = arrayfun(@(k) sprintf('cell%d', k), 1:count, 'UniformOutput', false);
        started = tic();
        result = swarmfit.fit(repmat({model}, 1, count), num2cell(exact + sigma * randn(size(exact)), 1), ...
                              'Sigma', sigma, 'Group', labels, 'Separate', 'g', 'Free', free, 'Seed', 1, ...
                              'Display', 'off', 'Plot', false);
        seconds(end + 1) = toc(started); %#ok<AGROW>
        assert(result.cost < 1.2, 'The fit of %d groups has a cost of %g.', count, result.cost);
    end
    fprintf('  %2d free parameters: 3 groups %.2f s, 30 groups %.2f s, %.1f times as long %s\n', numel(free), ...
            seconds(2:3), seconds(3) / seconds(2), verdict(seconds(3) <= 15 * seconds(2), '15'));
end
