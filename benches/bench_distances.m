function bench_distances()
    % BENCH_DISTANCES Cityblock distances of 200 by 300 points from Octave: the whole call against plain code.

    X = rand(200, 3);
    Y = rand(300, 3);
    forms = {
             'A double loop', @by_loop, 3, 3 * 8
             'A column at a time', @by_column, 20, 2 * 200 * 3 * 8
             'One broadcast', @by_broadcast, 50, 2 * 200 * 300 * 3 * 8
            };
    truth = by_loop(X, Y);
    assert_near(swarmfit.pdist2(X, Y, 'cityblock'), truth, 1e-15);
    own = median_seconds(@() many_calls(X, Y), 21) / 100;
    fprintf('%-20s %10.3f ms\n', 'swarmfit.pdist2', 1e3 * own);
    for k = size(forms, 1):-1:1
        [name, form, runs, scratch] = forms{k, :};
        assert_near(form(X, Y), truth, 1e-15);
        seconds = median_seconds(@() form(X, Y), runs);
        fprintf('%-20s %10.3f ms, %8.0f times as long, with %d bytes of scratch\n', ...
                name, 1e3 * seconds, seconds / own, scratch);
    end
    fprintf('Against the double loop: %s\n', verdict(seconds / own >= 5000, '5,000 times'));
end

function D = many_calls(X, Y)
    for k = 1:100
        D = swarmfit.pdist2(X, Y, 'cityblock');
    end
end

function D = by_loop(X, Y)
    D = zeros(size(X, 1), size(Y, 1));
    for i = 1:size(X, 1)
        for j = 1:size(Y, 1)
            D(i, j) = sum(abs(X(i, :) - Y(j, :)));
        end
    end
end

function D = by_column(X, Y)
    D = zeros(size(X, 1), size(Y, 1));
    for j = 1:size(Y, 1)
        D(:, j) = sum(abs(X - Y(j, :)), 2);
    end
end

function D = by_broadcast(X, Y)
    D = sum(abs(permute(X, [1, 3, 2]) - permute(Y, [3, 1, 2])), 3);
end
