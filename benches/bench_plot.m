function bench_plot()
    % BENCH_PLOT What the live plot adds to a fit of about half a minute on the CPU.

    if ~swarmfit.internal.drawing.has_display()
        fprintf('\nLive plot: not run. It needs a display; xvfb-run gives one.\n');
        return
    end
    model = swarmfit.filament('Time', 0:5:400);
    data = swarmfit.simulate(model, model.defaults, 'Seed', 1);
    options = {'Device', 'cpu', 'Threads', 1, 'Seed', 1, 'Display', 'off', ...
               'SwarmSize', 12, 'MaxIterations', 100, 'Repetitions', 640};
    % The difference of two runs is noisy, so each kind counts by its faster of two.
    seconds = Inf(1, 2);
    results = cell(1, 2);
    for k = [1, 2, 1, 2]
        close('all');
        started = tic();
        results{k} = swarmfit.fit(model, data, options{:}, 'Plot', k == 2);
        seconds(k) = min(seconds(k), toc(started));
    end
    assert(isequal(results{1}.x, results{2}.x) && numel(get(0, 'Children')) == 1);
    fprintf('\nLive plot: %.1f s without and %.1f s with, so %.1f%% of the run (target: under 10%%)\n', ...
            seconds, 100 * (1 - seconds(1) / seconds(2)));
end
