function bench_compare(seeds, varargin)
    % BENCH_COMPARE Default comparisons of simulated filaments on the GPU, with all 12 parameters free.
    %   Further arguments choose among the parts 'one', 'two' and 'none': how many parameters differ.

    machine = swarmfit.info();
    if isempty(machine.gpu)
        fprintf('\nComparisons: not run. They need a GPU.\n');
        return
    elseif nargin == 0
        seeds = 101:110;
    end
    % A warm-up.
    model = swarmfit.filament('Compile', 'specialized');
    swarmfit.simulate(model, model.defaults);
    fprintf('\nWild type against mutant, from a twitch, force-pCa and ktr\n');
    % A part, the factors of the mutant, the right verdict, and the share of the seeds that are to give it.
    parts = {'one', struct('g', 0.5), 'g', 0.8
             'two', struct('g', 0.5, 'kCaOff', 2), 'cannot tell', 1
             'none', struct(), 'none', 0.8};
    for k = find(isempty(varargin) | ismember(parts(:, 1), varargin))'
        [~, factors, right, share] = parts{k, :};
        tables = arrayfun(@(seed) compared_filaments(factors, seed), seeds);
        arrayfun(@(table) report(strjoin(fieldnames(factors)', ', '), table), tables);
        count = sum(strcmp({tables.verdict}, right));
        fprintf('  ''%s'' %d times of %d %s; %.1f s, at most %.1f %s\n', right, count, numel(seeds), ...
                verdict(count >= share * numel(seeds), sprintf('%g%%', 100 * share)), median([tables.seconds]), ...
                max([tables.seconds]), verdict(mean([tables.seconds] <= 8) >= 0.9, '8 s, nine times of ten'));
        if k == 1
            for peer = in_release('compared_filaments', factors, seeds(1))
                fprintf('  the release: %s, %.1f s\n', peer.verdict, peer.seconds);
            end
        end
    end
end

function report(changed, table)
    fprintf('  changed: %-10s verdict: %-12s %4.1f s, ratio %.2f (%.2f to %.2f), gains', changed, ...
            table.verdict, table.seconds, table.ratio(1), table.ci(1, :));
    leaders = [table.names(1:3), num2cell(table.gain(1:3))]';
    fprintf(' %s %.1f,', leaders{:});
    fprintf(' all %.1f, threshold %.1f\n', table.fullGain, table.threshold);
end
