function bench_compare(seeds, varargin)
    % BENCH_COMPARE Default comparisons of simulated filaments on the GPU, with all 12 parameters free.
    %   Further arguments choose among the parts 'one', 'two' and 'none': how many parameters differ.

    machine = swarmfit.info();
    if isempty(machine.gpu)
        fprintf('\nComparisons: not run. They need a GPU.\n');
        return
    elseif nargin == 0
        seeds = 1:10;
    end
    fprintf('\nWild type against mutant, from a twitch, force-pCa and ktr\n');
    % A part, the factors of the mutant, the right verdict, and the share of the seeds that are to give it.
    parts = {'one', struct('g', 0.5), 'g', 0.8
             'two', struct('g', 0.5, 'kCaOff', 2), 'cannot tell', 1
             'none', struct(), 'none', 0.8};
    for k = find(isempty(varargin) | ismember(parts(:, 1), varargin))'
        [~, factors, right, share] = parts{k, :};
        tables = arrayfun(@(seed) compared(factors, seed), seeds);
        count = sum(strcmp({tables.verdict}, right));
        fprintf('  ''%s'' %d times of %d %s\n', right, count, numel(seeds), ...
                verdict(count >= share * numel(seeds), sprintf('%g%%', 100 * share)));
    end
end

function table = compared(factors, seed)
    % The noise is 2% of the wild type's peak force, and 5% of its ktr.
    levels = [6.25, 6, 5.75, 5.5, 4.5];
    models = {swarmfit.filament('Time', 0:10:500), ...
              swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.125:5), ...
              swarmfit.filament('Protocol', 'ktr', 'pCa', levels)};
    truths = repmat(models{1}.defaults, 2, 1);
    changed = fieldnames(factors)';
    for name = changed
        column = strcmp(models{1}.names, name{1});
        truths(2, column) = truths(2, column) * factors.(name{1});
    end
    randn('state', seed);
    [data, sigma] = deal(cell(3, 2));
    for k = 1:3
        exact = swarmfit.simulate(models{k}, truths, 'Repetitions', 2^20, 'Seed', 2);
        errors = {0.02 * max(exact(1, :)), 0.05 * exact(1, :)};
        sigma(k, :) = errors(1 + (k == 3));
        data(k, :) = num2cell(exact + sigma{k, 1} .* randn(size(exact)), 2)';
    end
    groups = repmat({'wt', 'mutant'}, 3, 1);
    table = swarmfit.compare([models, models], data(:), 'Sigma', sigma(:), 'Group', groups(:), 'Seed', seed, ...
                             'Display', 'off');
    fprintf('  changed: %-10s verdict: %-12s %4.1f s, ratio %.2f (%.2f to %.2f), gains', strjoin(changed, ', '), ...
            table.verdict, table.seconds, table.ratio(1), table.ci(1, :));
    leaders = [table.names(1:3), num2cell(table.gain(1:3))]';
    fprintf(' %s %.1f,', leaders{:});
    fprintf(' all %.1f, threshold %.1f\n', table.fullGain, table.threshold);
end
