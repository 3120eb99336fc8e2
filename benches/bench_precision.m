function bench_precision()
    % BENCH_PRECISION What double precision, the default, costs the example models on each back end.

    machine = swarmfit.info();
    for device = unique({'cpu', machine.device})
        sets = 16 + 240 * strcmp(device{1}, 'gpu');
        fprintf('\nPrecision on the %s: whole calls of %d sets x 1024 repetitions, in ms\n', upper(device{1}), sets);
        for name = {'ornstein_uhlenbeck', 'gene_expression', 'ion_channel', 'super_relaxed'}
            [single_seconds, single_y, single_se] = timed(name{1}, 'single', device{1}, sets);
            [seconds, y, se] = timed(name{1}, 'double', device{1}, sets);
            assert_near(y, single_y, 5 * hypot(se, single_se) + 1e-5 * abs(y));
            fprintf('  %-18s  single %8.2f  double %8.2f  %.2f times as long\n', name{1}, ...
                    1e3 * [single_seconds, seconds], seconds / single_seconds);
        end
    end
end

function [seconds, y, se] = timed(name, precision, device, sets)
    [model, p] = example_model(name, 'Precision', precision, 'Compile', 'specialized', 'Device', device);
    [y, se] = swarmfit.simulate(model, p, 'Seed', 1, 'Device', device);
    points = repmat(p, sets, 1);
    seconds = median_seconds(@() swarmfit.simulate(model, points, 'Seed', 1:sets, 'Device', device), 7);
end
