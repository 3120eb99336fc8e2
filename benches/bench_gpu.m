function bench_gpu()
    % BENCH_GPU Whole pso_mex calls on the GPU against the yardstick, and the overlap of streams.

    machine = swarmfit.info();
    if isempty(machine.gpu)
        fprintf('\nGPU speed: not run. %s\n', machine.reason);
        return
    elseif ~exist('build/yardstick_gpu', 'file')
        fprintf('\nGPU speed: not run. Its yardstick needs nvcc on the PATH.\n');
        return
    end
    % Hybrid would arrive at these builds after some calls.
    exact = swarmfit.filament('Start', 'blocked', 'Compile', 'specialized');
    fixed = swarmfit.filament('Start', 'blocked', 'Method', 'fixedstep', 'Compile', 'specialized');
    printed = run_yardstick('build/yardstick_gpu', exact.defaults, '');

    fprintf('\nGPU: %s, set D, a twitch of 1 s, blocks of 64, a stream for each particle\n', machine.gpu.name);
    fprintf('  %-11s %12s %22s %28s\n', 'exact', 'swarmfit', 'plain event-driven', 'fixed-step yardstick');
    for particles = [6, 32, 256]
        seconds = timed(exact, particles, particles, 11);
        plain = best_launch(printed, 'event-driven', particles);
        classic = best_launch(printed, 'fixed step, [a-z ]+', particles);
        fprintf('  %3d x 1024 %10.2f ms %10.2f ms %6.2f x %12.0f ms %6.0f x  %s\n', particles, 1e3 * seconds, ...
                1e3 * plain, plain / seconds, 1e3 * classic, classic / seconds, ...
                verdict(classic / seconds >= 400, '400'));
    end

    one_by_one = timed(fixed, 6, 1, 1);
    fprintf('  fixed step\n    6 x 1024, one at a time %8.0f ms\n', 1e3 * one_by_one);
    % Eight hardware queues that did not overlap could give 32 streams no more than 8 times.
    for row = [6, 5; 32, 16]'
        particles = row(1);
        seconds = timed(fixed, particles, particles, 1);
        gain = one_by_one / 6 * particles / seconds;
        fprintf('  %3d x 1024, %2d streams    %8.0f ms %6.2f x one at a time  %s, %.2f x the yardstick\n', ...
                particles, particles, 1e3 * seconds, gain, verdict(gain >= row(2), num2str(row(2))), ...
                best_launch(printed, 'fixed step, [a-z ]+', particles) / seconds);
    end
end

function seconds = timed(model, particles, streams, runs)
    % A brief call compiles. The first whole call's answer is checked. Each particle has its own seed.
    brief = model;
    brief.time = 0;
    pso_mex(repmat(model.defaults, particles, 1), 1, 1, streams, brief, 1);
    call = @() pso_mex(repmat(model.defaults, particles, 1), 64, 16, streams, model, 1:particles);
    started = tic();
    [force, se] = call();
    seconds = toc(started);
    table = reference_twitch();
    at = 1 + table.time;
    pooled_se = sqrt(mean(se(at, :).^2, 2) / particles);
    assert_near(mean(force(at, :), 2), table.force, 4 * hypot(pooled_se, table.se));
    if runs > 1
        seconds = median_seconds(call, runs);
    end
end

function seconds = best_launch(printed, method, particles)
    found = regexp(printed, sprintf('%s +%d x 1024[^:]*: +([0-9.]+) ms a batch', method, particles), 'tokens');
    seconds = min(str2double([found{:}])) / 1e3;
end
