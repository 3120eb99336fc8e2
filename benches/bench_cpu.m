function bench_cpu()
    % BENCH_CPU The exact method on the CPU against the plain scalar simulator.

    model = swarmfit.filament('Start', 'blocked');
    repetitions = 4096;
    dlmwrite('build/calcium.txt', model.calcium(:, 2), 'precision', 17);
    started = tic();
    printed = run_yardstick(sprintf('build/yardstick_cpu %d', repetitions), model.defaults, ...
                            '< build/calcium.txt 2> build/yardstick_cpu.log');
    yardstick = toc(started);
    reference = sscanf(printed, '%f', [2, Inf]);

    machine = swarmfit.info();
    fprintf('\nCPU: set D, 1 x %d, a twitch of 1 s\n', repetitions);
    fprintf('  %-28s %9.1f ms\n', 'yardstick, one thread', 1e3 * yardstick);
    for threads = unique([1, machine.threads])
        call = @() swarmfit.simulate(model, model.defaults, 'Device', 'cpu', 'Threads', threads, ...
                                     'Repetitions', repetitions, 'Seed', 1);
        [force, se] = call();
        at = 1 + [50, 100, 150, 200, 300, 500];
        assert_near(force(at), reference(1, at), 4 * hypot(se(at), reference(2, at)));
        seconds = median_seconds(call, 3);
        fprintf('  %-28s %9.1f ms  %5.2f times the yardstick\n', sprintf('swarmfit, %d threads', threads), ...
                1e3 * seconds, yardstick / seconds);
    end
end
