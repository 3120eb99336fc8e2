function seconds = bench_many_sets(~)
    % BENCH_MANY_SETS The gene-expression example on the GPU, for 200,000 parameter sets of one repetition each.
    %   With an argument it only returns the seconds.

    machine = swarmfit.info();
    if isempty(machine.gpu)
        fprintf('\nMany sets: not run. They need a GPU.\n');
        return
    end
    [model, p] = example_model('gene_expression');
    points = repmat(p, 200000, 1);
    call = @() swarmfit.simulate(model, points, 'Repetitions', 1, 'Seed', 1:200000, 'Device', 'gpu');
    for warm_up = 1:10
        y = call();
    end
    % The mRNA is Poisson.
    expected = p(1) / p(2) * (1 - exp(-p(2) * model.time(end)));
    assert_near(mean(y(:, end, 1)), expected, 4.5 * sqrt(expected / 200000));
    seconds = seconds_to_return(call);
    if nargin == 0
        fprintf('\n200,000 sets of one repetition: %.0f ms %s\n', 1e3 * seconds, verdict(seconds <= 0.08, '80'));
        fprintf('  Octave''s zeros of that size take %.0f ms, and the release %s ms\n', ...
                1e3 * seconds_to_return(@() zeros(size(y))), mat2str(1e3 * in_release('bench_many_sets', true), 3));
        clear('seconds');
    end
end

function seconds = seconds_to_return(call)
    % The median, without the time to free the result.
    times = zeros(1, 7);
    for k = 1:numel(times)
        started = tic();
        result = call(); %#ok<NASGU>
        times(k) = toc(started);
        clear('result');
    end
    seconds = median(times);
end
