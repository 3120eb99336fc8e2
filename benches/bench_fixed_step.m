function bench_fixed_step()
    % BENCH_FIXED_STEP Our fixed step on the GPU against the yardstick's best launch, and the overlap of streams.

    if ~has_gpu_yardstick('The fixed step')
        return
    end
    fixed = swarmfit.filament('Start', 'blocked', 'Method', 'fixedstep', 'Compile', 'specialized');
    exact = swarmfit.filament('Start', 'blocked', 'Compile', 'specialized');
    sets = parameter_sets();
    for name = {'E', 'D'}
        p = sets.(name{1});
        printed = run_yardstick('build/yardstick_gpu', p, '');
        for particles = [6, 256]
            seconds = timed(fixed, p, particles, [], printed);
            classic = best_launch(printed, 'fixed step, [a-z ]+', particles);
            by_events = median_seconds(@() swarmfit.simulate(exact, repmat(p, particles, 1), 'Seed', 1), 5);
            fprintf('  set %s %3d x 1024 %6.0f ms, yardstick %6.0f ms %5.2f x %s; the exact method %5.0f x\n', ...
                    name{1}, particles, 1e3 * seconds, 1e3 * classic, classic / seconds, ...
                    verdict(classic / seconds >= 1.5, '1.5'), classic / by_events);
        end
    end

    one_by_one = timed(fixed, p, 6, 1, printed);
    fprintf('  set D   6 x 1024, one at a time %6.0f ms\n', 1e3 * one_by_one);
    % Eight hardware queues that did not overlap could give 32 streams no more than 8 times.
    for row = [6, 5; 32, 16]'
        seconds = timed(fixed, p, row(1), row(1), printed);
        gain = one_by_one / 6 * row(1) / seconds;
        fprintf('  set D %3d x 1024, %2d streams    %6.0f ms %5.2f x one at a time %s\n', ...
                row(1), row(1), 1e3 * seconds, gain, verdict(gain >= row(2), num2str(row(2))));
    end
end

function seconds = timed(model, p, particles, streams, printed)
    % A brief call compiles.
    brief = model;
    brief.time = 0;
    swarmfit.simulate(brief, repmat(p, particles, 1), 'Streams', streams);
    started = tic();
    [force, se] = swarmfit.simulate(model, repmat(p, particles, 1), 'Streams', streams, 'Seed', 1:particles);
    seconds = toc(started);
    check_twitch(force, se, printed);
end
