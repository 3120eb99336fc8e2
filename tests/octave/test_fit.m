function tests = test_fit()
    tests = localfunctions();
end

function a_rate_is_recovered_from_data_in_any_unit(device)
    model = small_filament();
    data = 2e-6 * swarmfit.simulate(model, model.defaults, 'Repetitions', 20000, 'Seed', 9) + 5e-6;
    data(4) = NaN;
    fixed = model.defaults;
    fixed(6) = NaN;
    result = swarmfit.fit(model, data, 'Fixed', fixed, 'Scale', 2e-6, 'Offset', 'fit', 'Budget', 50000, ...
                          'Seed', 1, 'Device', device, 'Display', 'off', 'Plot', false);
    assert_near([result.parameters.g, result.offset], [0.06, 5e-6], [0.012, 5e-8]);
    assert(isequal(result.x([1:5, 7:12]), model.defaults([1:5, 7:12])) && isequal(result.names, model.names));
    residuals = result.prediction - data';
    assert_near(result.cost, sqrt(mean(residuals(~isnan(residuals)).^2)), 1e-20);
    assert(result.costSE > 0 && result.exitflag > 1 && strcmp(result.device, device));
    assert(isequal(size(result.history), [result.iterations, 1]) && result.failedFraction == 0);
end

function bounds_are_given_by_vector_struct_or_cell()
    model = small_filament();
    data = linspace(0, 0.2, 31);
    lower = model.lower;
    lower(5:6) = [0.2, 0];
    by_vector = quick_fit(data, 'Lower', lower);
    by_struct = quick_fit(data, 'Lower', struct('f', 0.2, 'G', 0));
    by_cell = quick_fit(data, 'Lower', {'g', 0; 'f', 0.2});
    assert(isequal(by_vector.x, by_struct.x, by_cell.x) && by_vector.x(5) >= 0.2);
    pinned = quick_fit(data, 'Fixed', {'kBOn', 2; 'q', 0}, 'Lower', {'r', 0.25}, 'Upper', {'r', 0.25});
    assert(isequal(pinned.x([3, 11, 12]), [2, 0, 0.25]));
end

function a_delay_and_a_scale_keep_within_their_ranges()
    model = small_filament();
    data = swarmfit.simulate(model, model.defaults, 'Repetitions', 20000, 'Seed', 9);
    result = quick_fit([zeros(1, 6), 9 * data(1:25)], 'Fixed', model.defaults, 'Delay', [-10, 20], 'Scale', [1, 2], ...
                       'FinalRepetitions', 20000);
    assert(result.delay == 20 && result.scale == 2 && result.exitflag == 1);
end

function the_cost_function_steers_the_search(device)
    data = zeros(31, 1);
    near = @(goal) @(prediction, data) abs(prediction(11) - data(11) - goal);
    fit_to = @(goal) quick_fit(data, 'Cost', near(goal), 'Offset', 1, 'MaxIterations', 12, 'SwarmSize', 10, ...
                               'Repetitions', 128, 'FinalRepetitions', 2048, 'Device', device);
    low = fit_to(1.1);
    high = fit_to(1.5);
    assert_near([low.prediction(11), high.prediction(11)], [1.1, 1.5], 0.06);
    assert(low.cost == abs(low.prediction(11) - 1.1) && low.costSE > 0);
end

function the_rms_as_a_cost_function_changes_nothing()
    data = linspace(0, 0.2, 31);
    plain = quick_fit(data, 'Method', 'pso', 'Scale', 'fit', 'Delay', 'fit');
    custom = quick_fit(data, 'Method', 'pso', 'Scale', 'fit', 'Delay', 'fit', 'Cost', @(y, d) sqrt(mean((y - d).^2)));
    assert_near(custom.history, plain.history, 1e-12);
    assert_near(custom.cost, plain.cost, 4 * hypot(custom.costSE, plain.costSE));
end

function trouble_in_the_cost_function_reaches_the_user()
    data = zeros(31, 1);
    assert_error(@() quick_fit(data, 'Cost', @failing_cost), 'mine:own', 'my words');
    assert_error(@() quick_fit(data, 'Cost', @(y, d) y - d), 'fit:cost', '31x1');
    assert_error(@() quick_fit(data, 'Cost', @(y, d) 1i), 'fit:cost', 'complex');
    assert_warning(@() quick_fit(data, 'Cost', @(y, d) NaN), 'fit:noFiniteCost', 'No point');

    job = pso_mex('fit_new', '', small_filament(), data);
    pso_mex('fit_free', job.handle);
    assert_error(@() pso_mex('fit_step', job.handle - 2), 'call:order', 'under way');  % the failed fit was freed
end

function the_log_holds_each_particle_of_each_iteration()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'swarm log.txt');
    earlier = sprintf('Particle in swarm: of an earlier fit\n');
    write_text(file, earlier);
    result = quick_fit(linspace(0, 0.2, 31), 'Method', 'pso', 'Log', file);
    number = '-?\d+\.\d{6}';
    pattern = ['Particle in swarm: (\d+), Iteration: (\d+), Cost: (\d\.\d{6}e[+-]\d\d), Parameters:\n' ...
               '\[ (' number '(?:, ' number '){11}) \]\n'];
    [entries, rest] = regexp(fileread(file), pattern, 'tokens', 'split');
    assert(strcmp([rest{:}], earlier));
    entries = vertcat(entries{:});
    assert(isequal(str2double(entries(:, 1:2)), [repmat((1:5)', 3, 1), kron((1:3)', ones(5, 1))]));
    assert_near(cummin(min(reshape(str2double(entries(:, 3)), 5, 3)))', result.history, 1e-6 * result.history);
    logged = cell2mat(cellfun(@str2num, entries(:, 4), 'UniformOutput', false));
    assert(all(all(logged >= result.lower & logged <= result.upper)) && size(unique(logged(1:5, :), 'rows'), 1) == 5);
end

function display_gives_progress_and_a_summary_by_name()
    shown = @(mode) evalc(sprintf('quick_fit(9 * ones(1, 31), ''Display'', ''%s'', ''Scale'', [1, 2]);', mode));
    text = shown('iter');
    assert(~isempty(regexp(text, 'Iteration 1 \(\d+%\), best cost \S+, .* gone', 'once')), text);
    assert(~isempty(regexp(text, 'gammaB +200 +fixed\n.*Scale +2 +fitted, at the upper bound', 'once')), text);
    assert(has_text(shown('final'), 'standard error') && ~has_text(shown('final'), 'Iteration 1'));
    assert(isempty(shown('off')));
end

function a_measured_twitch_is_fitted_alike_from_octave_and_c()
    if isempty(getenv('SWARMFIT_DATA'))
        skip_test('SWARMFIT_DATA is not set');
    end
    problem = tissue_problem();
    result = swarmfit.fit(problem.model, problem.data, 'Scale', 'fit', 'Offset', 'fit', 'Delay', [-150, 150], ...
                          'SwarmSize', 24, 'MaxIterations', 25, 'Repetitions', 96, ...
                          'Seed', 1, 'Device', 'cpu', 'Display', 'off', 'Plot', false);
    % A constant leaves 34%, and the classic swarm 11% at thirty times this budget.
    score = true_rms(problem, result, 8192);
    assert(score < 0.15, 'The true RMS is %g.', score);
    assert_near(score, result.cost, 4 * sqrt(2) * result.costSE);

    short = swarmfit.fit(problem.model, problem.data, 'Scale', 'fit', 'Offset', 'fit', 'Delay', [-150, 150], ...
                         'SwarmSize', 8, 'MaxIterations', 4, 'Repetitions', 16, ...
                         'Seed', 2, 'Device', 'cpu', 'Display', 'off', 'Plot', false);
    from_c = tissue_from_c(problem, '--device cpu --seed 2 --particles 8 --iterations 4 --repetitions 16');
    assert(isequal([from_c.x, from_c.scale, from_c.offset, from_c.delay], ...
                   [short.x, short.scale, short.offset, short.delay]));
end
