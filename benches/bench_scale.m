function bench_scale()
    % BENCH_SCALE The filament at ten times the usual size and at the extremes: time, memory and accuracy.

    machine = swarmfit.info();
    fprintf('\nScale on the %s: set D at a constant 1 micromolar, from the steady state\n', upper(machine.device));
    fprintf('  particles x repetitions x seconds        time   ns a change   peak memory\n');
    n = 4 + 252 * strcmp(machine.device, 'gpu');  % enough to fill it
    for job = [n, 1024, 1; n, 10240, 1; n, 1024, 10; 1, 1024, 60; 1, 1e6, 0.1; 1e4, 32, 0.1]'
        model = swarmfit.filament('Calcium', [0, 1; 1e3 * job(3), 1], 'Time', linspace(0, 1e3 * job(3), 11), ...
                                  'Compile', 'specialized');
        swarmfit.simulate(model, model.defaults, 'Repetitions', 1);
        started = tic();
        [y, se, info] = swarmfit.simulate(model, repmat(model.defaults, job(1), 1), 'Repetitions', job(2), ...
                                          'Seed', 1:job(1));
        seconds = toc(started);
        % The exact steady force, by the transfer matrix.
        assert_near(mean(y(:, end)), 0.422789, 4 * sqrt(mean(se(:, end).^2) / job(1)));
        fprintf('  %9d x %11d x %7g  %8.3f s  %12.3f  %8.0f MiB\n', job, seconds, ...
                1e9 * seconds / (prod(job) * mean(info.events)), peak_mebibytes());
    end
end
