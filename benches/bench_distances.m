function bench_distances()
    % BENCH_DISTANCES Cityblock distances of 200 by 300 points from Octave: the whole call against plain code.

    x = rand(200, 3);
    y = rand(300, 3);
    % A name, the form, the calls to time, and the bytes of scratch.
    forms = {
             'swarmfit.pdist2', [], 2000, NaN
             'One broadcast', @by_broadcast, 100, 2 * 200 * 300 * 3 * 8
             'A column at a time', @by_column, 20, 2 * 200 * 3 * 8
             'A double loop', @by_loop, 1, 3 * 8
            };
    truth = by_loop(x, y);
    times = zeros(9, size(forms, 1));
    % They take turns, so that a busy moment does not fall on one alone.
    for turn = 1:size(times, 1)
        for k = 1:size(forms, 1)
            [times(turn, k), distances] = cpu_seconds(forms{k, 2:3}, x, y);
            assert_near(distances, truth, 1e-15);
        end
    end
    seconds = median(times);
    fprintf('%-20s %10.3f ms\n', forms{1, 1}, 1e3 * seconds(1));
    for k = 2:size(forms, 1)
        fprintf('%-20s %10.3f ms, %8.0f times as long, with %d bytes of scratch\n', ...
                forms{k, 1}, 1e3 * seconds(k), seconds(k) / seconds(1), forms{k, 4});
    end
    fprintf('Against the double loop: %s\n', verdict(seconds(end) / seconds(1) >= 5000, '5,000 times'));
end

function [seconds, distances] = cpu_seconds(form, calls, x, y)
    % All of these run on one thread, and its time is less disturbed by other programs than the clock is.
    started = cputime();
    for k = 1:calls
        if isempty(form)
            distances = swarmfit.pdist2(x, y, 'cityblock');
        else
            distances = form(x, y);
        end
    end
    seconds = (cputime() - started) / calls;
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
