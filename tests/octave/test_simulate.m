function tests = test_simulate()
    tests = localfunctions();
end

function simulate_reproduces_the_twitch_table(device)
    table = reference_twitch();
    model = swarmfit.filament('Start', 'blocked', 'Time', table.time);
    [y, se, info] = swarmfit.simulate(model, model.defaults, 'Repetitions', 20000, 'Seed', 1, 'Device', device);
    assert_near(y, table.force', 4 * hypot(se, table.se'));
    assert(strcmp(info.device, device) && info.seed == 1 && info.repetitions == 20000 && ~info.failed);
    assert(isequal(info.time, table.time'));
end

function pso_mex_takes_a_vector_or_rows_and_returns_columns()
    model = swarmfit.filament();
    particles = model.defaults .* [ones(1, 12); 0.9 * ones(1, 12); 0.8 * ones(1, 12)];
    [force, se, t] = pso_mex(particles, 32, 2, 3, [], 5);
    [y, y_se] = swarmfit.simulate(model, particles, 'Repetitions', 64, 'Seed', 5);
    assert(isequal(force, y') && isequal(se, y_se') && isequal(t, (0:1000)'));
    assert(~isequal(force(:, 1), force(:, 2)));
    end_to_end = reshape(particles', 1, []);
    assert(isequal(pso_mex(end_to_end, 64, 1, 1, model, 5), force));
    assert(isequal(pso_mex(end_to_end', int32(1), single(64), uint8(2), model, uint64(5)), force));
end

function each_row_is_its_own_particle_with_its_own_seed(device)
    model = small_filament();
    particles = model.defaults .* linspace(0.5, 1, 12)';  % square, so that a transpose would pass unseen
    y = swarmfit.simulate(model, particles, 'Seed', 1:12, 'Repetitions', 16, 'Device', device);
    alone = swarmfit.simulate(model, particles(7, :)', 'Seed', 7, 'Repetitions', 16, 'Device', device);
    assert(isequal(y(7, :), alone));
end

function an_omitted_seed_follows_rand_and_is_reported()
    model = small_filament();
    draw = @(varargin) swarmfit.simulate(model, model.defaults, 'Repetitions', 50, varargin{:});
    rand('twister', 3);
    [first, ~, info] = draw();
    second = draw();
    rand('twister', 3);
    assert(isequal(draw('Seed', info.seed), first));  % and leaves rand alone
    assert(isequal(draw(), first) && ~isequal(first, second));
end

function a_seed_keeps_all_64_bits()
    model = small_filament();
    [first, ~, info] = swarmfit.simulate(model, model.defaults, 'Seed', intmax('uint64'), 'Repetitions', 50);
    second = swarmfit.simulate(model, model.defaults, 'Seed', intmax('uint64') - 1, 'Repetitions', 50);
    assert(info.seed == intmax('uint64') && ~isequal(first, second));
    [~, ~, info] = swarmfit.simulate(model, model.defaults, 'Seed', intmax('int64'), 'Repetitions', 1);
    assert(info.seed == uint64(intmax('int64')));
end

function options_come_as_pairs_or_structs_in_any_case()
    model = small_filament();
    expected = swarmfit.simulate(model, model.defaults, 'Seed', 2, 'Repetitions', 10, 'Device', 'cpu');
    found = swarmfit.simulate(model, model.defaults, struct('SEED', 2, 'repetitions', 99), ...
                              'Repetitions', 10, 'device', 'CPU', 'Threads', []);
    assert(isequal(found, expected));
end

function a_failed_particle_is_nan_with_its_reason(device)
    model = small_filament('MaxEvents', 1e5);
    particles = [model.defaults; 1e4, 1e4, model.defaults(3:end)];
    call = @() swarmfit.simulate(model, particles, 'Repetitions', 20, 'Device', device);
    [y, se, info] = call();
    assert(all(isfinite([y(1, :), se(1, :)])) && all(isnan([y(2, :), se(2, :)])));
    assert(isequal(info.failed, [false; true]) && isempty(info.reason{1}) && has_text(info.reason{2}, 'MaxEvents'));
    assert_warning(call, 'simulate:workLimit', '1 of 2');
end

function doubtful_settings_warn()
    model = small_filament('Method', 'fixedstep', 'Step', 0.01);
    assert_warning(@() pso_mex(model.defaults, 32, 1, 1, model), 'simulate:stepTooLong', 'shorten Step');
    assert_warning(@() swarmfit.filament('Calcium', [0, 1; 1, 1], 'Time', 0:500), 'filament:timeOutside', 'in ms');
end

function readtrace_gives_time_in_ms_and_the_chosen_columns()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'a "file" %s.csv');
    write_text(file, sprintf('t,a,b\n0,1,2\n0.009,3,\n'));
    [trace, info] = swarmfit.readtrace(file, 'TimeUnit', 's');
    assert(isequaln(trace, [0, 1, 2; 9, 3, NaN]) && isequal(info.names, {'t', 'a', 'b'}) && info.timeUnit == 1000);
    assert(isequal(swarmfit.readtrace(file, 'TimeUnit', 2000, 'Column', 'a'), [0, 1; 18, 3]));
    assert(isequal(swarmfit.readtrace(file, 'TimeUnit', 'min', 'Column', 2), [0, 1; 540, 3]));
    run_octave('assert(size(swarmfit.readtrace(''~/a "file" %s.csv'', ''TimeUnit'', 1), 2) == 3);', ...
               ['env HOME=' folder]);
    assert_error(@() swarmfit.readtrace(file), 'trace:timeUnit', 'a "file" %s.csv');
end
