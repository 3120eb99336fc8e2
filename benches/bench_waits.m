function bench_waits()
    % BENCH_WAITS How long a user waits for a first compile, a cached load and a warm call.

    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    setenv('SWARMFIT_CACHE', fullfile(folder, 'cache'));
    started = tic();
    machine = swarmfit.info();
    fprintf('\nWaits. Starting the devices, with an empty cache, took %.2f s.\n', toc(started));
    for device = unique({'cpu', machine.device})
        for name = {'ornstein_uhlenbeck', 'gene_expression', 'ion_channel', 'super_relaxed'}
            first = seconds_to_build(name{1}, device{1});
            cached = seconds_to_build(name{1}, device{1});
            fprintf('  %s  %-18s  first compile %4.2f s %s, cached load %4.1f ms %s\n', device{1}, name{1}, ...
                    first, verdict(first < 2, '2'), 1e3 * cached, verdict(cached < 0.05, '50'));
        end

        file = fullfile(folder, 'trivial.cu');
        write_text(file, ['__device__ void model(const real* p, Input, Rng& rng, Output& out) ' ...
                          '{ out.record(0, p[0] + rng.uniform()); }']);
        model = swarmfit.model(file, 'Parameters', 'x', 'Outputs', 1, 'Device', device{1});
        micros = 1e6 * median(arrayfun(@(run) seconds_a_call(model, device{1}), 1:11));
        fprintf('  %s  a warm call of a trivial model, 1024 repetitions: %.0f us', device{1}, micros);
        if strcmp(device{1}, 'gpu')
            fprintf(' %s', verdict(micros < 100, '100'));
        end
        fprintf('\n');
    end
end

function seconds = seconds_to_build(name, device)
    % After a release nothing is loaded, as in a new process. The devices start before the clock does.
    swarmfit.release();
    machine = swarmfit.info(); %#ok<NASGU>
    started = tic();
    example_model(name, 'Device', device);
    seconds = toc(started);
end

function seconds = seconds_a_call(model, device)
    calls = 500;
    started = tic();
    for k = 1:calls
        y = swarmfit.simulate(model, 3, 'Seed', 1, 'Device', device);
    end
    seconds = toc(started) / calls;
    assert_near(y, 3.5, 4 * sqrt(1 / 12 / 1024));
end
