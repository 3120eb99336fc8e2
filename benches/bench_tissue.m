function bench_tissue()
    % BENCH_TISSUE Default fits of a measured twitch on the GPU, from Octave and from C, over five seeds.

    machine = swarmfit.info();
    if isempty(machine.gpu) || isempty(getenv('SWARMFIT_DATA'))
        fprintf('\nTissue fit: not run. It needs a GPU, and the measured files under SWARMFIT_DATA.\n');
        return
    end
    problem = tissue_problem();
    seeds = 1:5;
    scores = zeros(numel(seeds), 2);
    fprintf('\nTissue fit: true RMS residual, from 131072 fresh repetitions\n');
    fprintf('  seed   Octave  seconds   reported        C  seconds\n');
    for seed = seeds
        result = swarmfit.fit(problem.model, problem.data, 'Scale', 'fit', 'Offset', 'fit', 'Delay', [-150, 150], ...
                              'Seed', seed, 'Device', 'gpu', 'Display', 'off', 'Plot', false);
        started = tic();
        from_c = tissue_from_c(problem, sprintf('--device gpu --seed %d', seed));
        c_seconds = toc(started);
        scores(seed, :) = 100 * [true_rms(problem, result, 131072), true_rms(problem, from_c, 131072)];
        fprintf('  %4d %7.2f%% %8.1f %9.2f%% %7.2f%% %8.1f\n', seed, scores(seed, 1), result.seconds, ...
                100 * result.cost, scores(seed, 2), c_seconds);
    end
    fprintf('  median %.2f%% from Octave and %.2f%% from C %s\n', median(scores), ...
            verdict(all(median(scores) <= 7), '7%'));
end
