function bench_shape()
    % BENCH_SHAPE The launch shape that the library picks, against the best of swarmfit.profile's sweep.

    machine = swarmfit.info();
    batches = 4;
    if strcmp(machine.device, 'gpu')
        batches = [6, 64, 256];
    end
    fprintf('\nThe picked shape on the %s, 1024 repetitions: its time over the sweep''s best\n', upper(machine.device));
    for name = {'ornstein_uhlenbeck', 'gene_expression', 'ion_channel', 'super_relaxed', 'filament'}
        if strcmp(name{1}, 'filament')
            model = swarmfit.filament('Time', 0:10:500);
            p = model.defaults;
        else
            [model, p] = example_model(name{1});
        end
        for particles = batches
            result = swarmfit.profile(model, p, 'Particles', particles, 'BatchSizes', 1, 'Seed', 1, ...
                                      'Display', 'off', 'Plot', false);
            ratio = result.picked.seconds / result.best.seconds;
            sizes = [result.picked.blockSize, result.best.blockSize] + [result.picked.threads, result.best.threads];
            fprintf('  %-18s %3d particles  %8.3f ms  picked %4d, best %4d  %.2f %s\n', name{1}, particles, ...
                    1e3 * particles * result.picked.seconds, sizes, ratio, verdict(ratio <= 1.1, '1.1'));
        end
    end
end
