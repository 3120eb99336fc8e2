function bench_distances()
    % BENCH_DISTANCES Cityblock distances of 200 by 300 points from Octave: the whole call against plain code.

    x = rand(200, 3);
    y = rand(300, 3);
    forms = {
             'A double loop', @by_loop, 1, 3 * 8
             'A column at a time', @by_column, 20, 2 * 200 * 3 * 8
             'One broadcast', @by_broadcast, 100, 2 * 200 * 300 * 3 * 8
            };
    truth = by_loop(x, y);
    assert_near(swarmfit.pdist2(x, y, 'cityblock'), truth, 1e-15);
    own = cpu_seconds(@() swarmfit.pdist2(x, y, 'cityblock'), 4000);
    fprintf('%-20s %10.3f ms\n', 'swarmfit.pdist2', 1e3 * own);
    for k = size(forms, 1):-1:1
        [name, form, runs, scratch] = forms{k, :};
        assert_near(form(x, y), truth, 1e-15);
        seconds = cpu_seconds(@() form(x, y), runs);
        fprintf('%-20s %10.3f ms, %8.0f times as long, with %d bytes of scratch\n', ...
                name, 1e3 * seconds, seconds / own, scratch);
    end
    fprintf('Against the double loop: %s\n', verdict(seconds / own >= 5000, '5,000 times'));
end

function seconds = cpu_seconds(action, runs)
    % All of these run on one thread, and its time is less disturbed by other programs than the clock is.
    times = zeros(1, 5);
    for turn = 1:numel(times)
        started = cputime();
        for k = 1:runs
            distances = action(); %#ok<NASGU>
        end
        times(turn) = (cputime() - started) / runs;
    end
    seconds = median(times);
end

function distances = by_loop(x, y)
    distances = zeros(size(x, 1), size(y, 1));
    for i = 1:size(x, 1)
        for j = 1:size(y, 1)
            distances(i, j) = sum(abs(x(i, :) - y(j, :)));
        end
    end
end

function distances = by_column(x, y)
    distances = zeros(size(x, 1), size(y, 1));
    for j = 1:size(y, 1)
        distances(:, j) = sum(abs(x - y(j, :)), 2);
    end
end

function distances = by_broadcast(x, y)
    distances = sum(abs(permute(x, [1, 3, 2]) - permute(y, [3, 1, 2])), 3);
end
