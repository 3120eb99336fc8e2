function bench_gpu()
    % BENCH_GPU The exact method on the GPU: whole calls against the plain event-driven kernel, and harder batches.

    if ~has_gpu_yardstick('The exact method')
        return
    end
    % Hybrid would arrive at this build after some calls.
    model = swarmfit.filament('Start', 'blocked', 'Compile', 'specialized');
    sets = parameter_sets();
    for name = {'E', 'D'}
        printed = run_yardstick('EVENTS_ONLY=1 build/yardstick_gpu', sets.(name{1}), '');
        for particles = [6, 256]
            pace = uniform_batch(model, repmat(sets.(name{1}), particles, 1), name{1}, printed);
        end
    end
    mixed_batch(model, pace);
    super_relaxed(model, pace);
    busy_fits(1024);
    busy_fits(512);
end

function pace = uniform_batch(model, points, name, printed)
    % Returns the state changes a second. The yardstick has one seed for all particles, and gives no errors.
    particles = size(points, 1);
    [force, se, info] = swarmfit.simulate(model, points, 'Seed', 1:particles);
    check_twitch(force, se, printed);
    seconds = median_seconds(@() swarmfit.simulate(model, points, 'Seed', 1), 21);
    with_errors = median_seconds(@() with_two_outputs(@swarmfit.simulate, model, points, 'Seed', 1), 21);
    on_streams = median_seconds(@() pso_mex(points, 64, 16, particles, model, 1), 21);
    model.time = 100:100:1000;
    ten_outputs = median_seconds(@() swarmfit.simulate(model, points, 'Seed', 1), 21);
    plain = best_launch(printed, 'event-driven', particles);
    pace = 1024 * sum(info.events) / seconds;
    fprintf('  set %s %3d x 1024 %6.2f ms, plain kernel %6.2f ms %5.2f x %s; %.3g changes a second\n', name, ...
            particles, 1e3 * seconds, 1e3 * plain, plain / seconds, verdict(plain / seconds >= 3, '3'), pace);
    fprintf('    with errors %6.2f ms; with ten outputs %6.2f ms; by pso_mex, a stream each %6.2f ms\n', ...
            1e3 * [with_errors, ten_outputs, on_streams]);
end

function with_two_outputs(action, varargin)
    [~, ~] = action(varargin{:});
end

function mixed_batch(model, uniform_pace)
    rand('twister', 1);
    share = rand(256, numel(model.lower));
    points = model.lower + share .* (model.upper - model.lower);
    on_log_scale = model.lower .* (model.upper ./ model.lower).^share;
    points(:, model.log10) = on_log_scale(:, model.log10);

    [force, ~, info] = swarmfit.simulate(model, points, 'Seed', 1);
    [~, heaviest] = max(info.events);
    assert(isequal(force(heaviest, :), swarmfit.simulate(model, points(heaviest, :), 'Seed', 1)));
    before = warning('off', 'swarmfit:simulate:workLimit');
    seconds = median_seconds(@() swarmfit.simulate(model, points, 'Seed', 1), 11);
    slowest = max(arrayfun(@(k) median_seconds(@() swarmfit.simulate(model, points(k, :), 'Seed', 1), 3), 1:256));
    warning(before);
    useful = sum(info.events(~info.failed));
    ratio = 1024 * useful / seconds / uniform_pace;
    fprintf('  256 across the bounds %6.2f ms, %.0f%% of set D''s changes a second %s\n', 1e3 * seconds, ...
            100 * ratio, verdict(ratio >= 0.6, '60%'));
    fprintf('    %d fail, and leave the others %.0f%% of the changes; the slowest alone takes %.2f ms\n', ...
            nnz(info.failed), 100 * useful / (useful + model.maxEvents * nnz(info.failed)), 1e3 * slowest);
end

function super_relaxed(filament, uniform_pace)
    p = [filament.defaults, 0.005, 0.01];
    shared = {'Input', filament.calcium, 'Compile', 'specialized', 'Precision', 'single'};
    model = swarmfit.model('matlab/examples/models/super_relaxed.cu', 'Time', filament.time, 'Channels', 2, ...
                           'Parameters', [filament.names, {'parking', 'leaving'}], shared{:});
    plain = swarmfit.model('benches/peers/super_relaxed.cu', 'Time', [100, 300, 1000], 'Channels', 3, ...
                           'Parameters', [model.names, {'peak'}], shared{:});
    [truth, truth_se] = swarmfit.simulate(plain, [p, max(filament.calcium(:, 2))], 'Repetitions', 16384, 'Seed', 2);
    [y, se] = swarmfit.simulate(model, p, 'Repetitions', 16384, 'Seed', 1);
    at = 1 + plain.time;
    assert_near(y(:, at, :), truth(:, :, 1:2), 4 * hypot(se(:, at, :), truth_se(:, :, 1:2)));

    seconds = median_seconds(@() swarmfit.simulate(model, repmat(p, 256, 1), 'Seed', 1), 11);
    ratio = 256 * 1024 * truth(1, end, 3) / seconds / uniform_pace;
    fprintf('  super-relaxed, 256 x 1024 %6.2f ms, %.0f%% of set D''s changes a second %s\n', 1e3 * seconds, ...
            100 * ratio, verdict(ratio >= 0.5, '50%'));
end

function busy_fits(repetitions)
    % The demo's fit. The driver says for what share of the time a kernel ran.
    calcium = swarmfit.readtrace('matlab/examples/simulated_calcium.csv');
    force = swarmfit.readtrace('matlab/examples/simulated_force.csv');
    model = swarmfit.filament('Calcium', calcium, 'Time', force(:, 1), 'Compile', 'specialized');
    fit = @(seed) swarmfit.fit(model, force(:, 2), 'Scale', 'fit', 'Offset', 'fit', 'Seed', seed, ...
                               'Method', 'pso', 'Intervals', false, ...
                               'SwarmSize', 256, 'Repetitions', repetitions, 'Plot', false, 'Display', 'off');
    fit(1);
    % The first fit has filled the driver's window.
    [~, watcher] = system(['nvidia-smi --query-gpu=utilization.gpu --format=csv,noheader,nounits --loop-ms=100 ', ...
                           '> build/busy.txt 2>&1 & echo $!']);
    stop = onCleanup(@() system(['kill ', watcher]));
    results = arrayfun(fit, 2:4);
    samples = sscanf(fileread('build/busy.txt'), '%f');
    % The data have noise of 1.5.
    assert(median([results.cost]) < 2.5 && numel(samples) > 10);
    busy = mean(samples(6:end));
    fprintf('  fits of 256 x %4d, %.2f s each: the card is busy %.0f%% of the time %s\n', ...
            repetitions, mean([results.seconds]), busy, verdict(busy >= 90, '90%'));
end
