function tests = test_default_fits()
    % Fits under default settings, against exact answers. All data are simulated.
    %   The functions that return something are helpers.
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0, tests));
end

function a_line_has_its_exact_interval_within_any_bounds()
    t = (1:60)';
    y = 2 + 0.5 * t + 0.3 * noise(60, 1);
    design = [t.^0, t];
    exact = design \ y + 1.95996 * 0.3 * sqrt(diag(inv(design' * design))) * [-1, 1];
    for bound = [1e2, 1e6, 1e10]
        result = silent_fit(curve_model('p[0] + p[1] * t', t, [-100, -bound], [100, bound]), y, 'Sigma', 0.3);
        assert_near(result.ci, exact, 0.01 * diff(exact, 1, 2) * [1, 1]);
        assert(result.reliable && result.finalRepetitions == 1);
        assert_near(result.x', design \ y, 1e-8);
    end
end

function the_note_on_a_bound_names_its_parameter()
    t = (1:60)';
    model = curve_model('p[0] + p[1] * t', t, [-100, 0], [100, 0.4]);
    result = silent_fit(model, 2 + 0.5 * t + 0.3 * noise(60, 1));
    assert(~result.reliable && has_note(result, ['ended with ' model.names{2} ' on a bound']));
end

function the_best_minimum_is_found_among_corners_plateaus_and_ripples()
    [early, late] = deal(linspace(0.2, 12, 80)', (0:999)');
    problems = {'p[0] * exp(-t / p[1]) + p[2] * exp(-t / p[3])', early, [0, 0.1, -20, 0.1], [20, 50, 0, 50], ...
                [2, 1.5, -4, 9], 0.15
                'p[0] * exp(-p[1] * t)', (0:2:100)', [0, 0], [1e4, 1e4], [2, 0.05], 0.02
                'p[0] * sin(p[1] * t)', late, [0, 0], [10, 3], [2, 1.3], 0.1};
    for k = 1:size(problems, 1)
        [shape, t, lower, upper, truth, sigma] = problems{k, :};
        [model, errors] = deal(curve_model(shape, t, lower, upper), sigma * noise(numel(t), 1));
        data = swarmfit.simulate(model, truth, 'Repetitions', 1)' + errors;
        for seed = 1:3
            result = silent_fit(model, data, 'Seed', seed);
            assert(result.cost <= sqrt(mean(errors.^2)) && result.exitflag == 2, result.summary);
        end
    end
end

function every_alias_of_a_frequency_is_reported()
    % Sampled every 0.5, frequencies that differ by 4 pi give the same curve.
    t = (0:0.5:20)';
    model = curve_model('p[0] * sin(p[1] * t)', t, [0, 0], [10, 60]);
    for seed = 1:5
        result = silent_fit(model, sin(2 * t) + 0.1 * noise(41, seed), 'Seed', seed);
        assert(strcmp(result.status{2}, 'not unique'));
        assert_near(sort(result.minima(:, 2))', 2 + 4 * pi * (0:4), 0.02);
    end
end

function a_corner_with_wide_bounds_leaves_the_slopes_determined()
    t = (1950:2020)';
    randn('state', 1);
    data = -10 + 0.005 * t + 0.02 * max(t - 1978, 0) + 0.05 * randn(71, 1);
    fit = @(first, last) silent_fit(curve_model('p[0] + p[1] * t + p[2] * fmax(t - p[3], 0)', t, ...
                                                [-100, -1, -1, first], [100, 1, 1, last]), data);
    [narrow, wide] = deal(fit(1950, 2020), fit(0, 1e4));
    assert(all(strcmp(wide.status, 'determined')));
    assert_near(wide.ci, narrow.ci, 0.1 * diff(narrow.ci, 1, 2) * [1, 1]);
end

function a_noisy_wave_has_the_intervals_of_its_exact_mean()
    t = (0:0.2:8)';
    shape = 'p[0] * cos(p[1] * t) * exp(-t / p[2])';
    fit = @(shape, seed) silent_fit(curve_model(shape, t, [0, 0, 0], [1e3, 20, 1e3]), ...
                                    cos(7 * t) .* exp(-t / 5) + 0.05 * noise(41, seed), 'Sigma', 0.05, ...
                                    'Realizations', Inf, 'Seed', seed);
    for seed = 1:3
        [exact, found] = deal(fit(shape, seed), fit([shape, ' + 0.3 * rng.normal()'], seed));
        assert_near(found.ci, exact.ci, 0.2 * diff(exact.ci, 1, 2) * [1, 1]);
    end
end

function slow_noise_of_a_stated_size_is_covered()
    % The fit absorbs much of it, so the residuals are smaller than Sigma.
    [t, truth, covered] = deal(linspace(0.2, 20, 50)', [10; 0.3; 0.5], zeros(3, 120));
    model = curve_model('p[0] * exp(-p[1] * t) + p[2]', t, [0, 0, -100], [1e3, 100, 100]);
    for seed = 1:size(covered, 2)
        slow = chol(toeplitz(0.95.^(0:49)))' * noise(50, seed);
        result = silent_fit(model, 10 * exp(-0.3 * t) + 0.5 + 0.2 * slow, 'Sigma', 0.2, 'Seed', seed);
        covered(:, seed) = result.ci(:, 1) <= truth & truth <= result.ci(:, 2);
    end
    assert_near(mean(covered, 2), 0.95, 3.5 * sqrt(0.95 * 0.05 / size(covered, 2)));
end

function groups_that_differ_at_every_point_are_not_called_alike()
    t = logspace(-2, 2, 16)';
    model = curve_model('p[0] * pow(t, p[2]) / (pow(p[1], p[2]) + pow(t, p[2])) + p[3]', t, [0, 0, 0, -1e3], ...
                        [1e4, 1e4, 10, 1e3]);
    for seed = 1:6
        randn('state', seed);
        data = num2cell(10 * t.^1.5 ./ (1 + t.^1.5) + [2, 3] + 0.2 * randn(16, 2), 1);
        table = swarmfit.compare(model, data, 'Group', {'a', 'b'}, 'Seed', seed, 'Display', 'off');
        assert(any(strcmp(table.verdict, {'p4', 'cannot tell'})), table.message);
    end
end

function a_distant_origin_or_baseline_costs_no_precision()
    t = linspace(0, 600, 40)';
    data = exp(-0.5 * ((t - 300) / 42).^2) + 0.05 * noise(40, 1);
    shape = 'p[0] * exp(-0.5 * pow((t - p[1]) / p[2], 2)) + p[3]';
    near = silent_fit(curve_model(shape, t, [0, 0, 0, -1], [10, 600, 1e4, 1]), data);
    shift = [0, 1.7e9, 0, 1e8];
    far = silent_fit(curve_model(shape, t + shift(2), [0, 1.7e9 - 1e7, 0, 0], [10, 1.7e9 + 1e7, 1e4, 1e10]), ...
                     data + shift(4), 'Start', near.x .* [1.2, 1.05, 0.9, 1] + shift);
    assert_near(far.ci - shift', near.ci, 0.05 * diff(near.ci, 1, 2) * [1, 1]);
end

function a_step_is_placed_between_two_samples_and_a_flat_fit_is_doubted()
    t = (0:0.25:10)';
    result = silent_fit(curve_model('(t > p[1]) * p[0]', t, [0, 0], [10, 10]), (t > 4.2) + 0.05 * noise(41, 1));
    assert_near(result.ci(2, :), [3.98, 4.27], 0.021);
    needle = curve_model('p[0] * exp(-pow(t - p[1], 2))', t, [0, -1e12], [10, 1e13]);
    result = silent_fit(needle, exp(-(t - 1234.5 + 1230).^2) + 0.05 * noise(41, 1));
    assert(result.cost < 0.07 || (~result.reliable && has_note(result, 'no better than a constant')), result.summary);
end

function a_delay_does_not_bias_a_model_with_few_times()
    t = linspace(0, 10, 30)';
    peak = curve_model('exp(-0.5 * pow((t - 5) / p[0], 2))', t, 0.1, 10);
    fit = @(width) silent_fit(peak, 3 * exp(-0.5 * ((t - 5.52) / width).^2), 'Scale', 'fit', 'Delay', 'fit', ...
                              'Sigma', 0.01);
    result = fit(0.8);
    assert_near([result.x, result.delay], [0.8, 0.52], 0.001);
    assert(result.reliable && has_note(fit(0.35), 'too far apart'));
    result = silent_fit(curve_model('exp(-p[0] * t)', t, 0, 10), exp(-0.2 * (t + 1)), 'Delay', -1, 'Sigma', 0.005);
    assert(~result.reliable && has_note(result, 'its output is held'), result.summary);
end

function a_free_size_of_the_scatter_does_not_narrow_the_intervals()
    body = 'real x = 0; for (int k = 0; k < out.size(); k++) out.record(k, x += p[0] + p[1] * rng.normal());';
    model = model_from_text(body, 'Time', 1:16, 'Lower', [-5, 0.1], 'Upper', [5, 10]);
    for runs = {1, 'auto'}
        fit = @(seed) silent_fit(model, cumsum(0.5 + noise(16, seed)), 'Realizations', runs{1}, 'Budget', 50000);
        widths = arrayfun(@(seed) [-1, 1] * getfield(fit(seed), 'ci', {1, ':'})', 1:7);
        assert_near(median(widths) / (2 * 1.96 / 4), 1.15, 0.4);
    end
end

function rates_that_can_swap_are_not_unique()
    t = (0:2:100)';
    model = curve_model('p[0] * exp(-p[1] * t) + p[2] * exp(-p[3] * t)', t, [0.1, 1e-3, 0.1, 1e-3], [10, 1, 10, 1]);
    result = silent_fit(model, 2 * exp(-0.2 * t) + exp(-0.02 * t) + 0.01 * noise(51, 1), 'Sigma', 0.01);
    assert(all(strcmp(result.status, 'not unique')) && ~any(result.identifiable), result.summary);
    assert_near(sortrows(result.minima) ./ [1, 0.02, 2, 0.2; 2, 0.2, 1, 0.02], 1, 0.05);
    assert(all(all(result.ci(:, 1)' < result.minima & result.minima < result.ci(:, 2)')));
end

function more_minima_than_can_be_followed_up_are_a_doubt()
    % The data give only the sorted values, so each of their orders fits.
    body = ['real own[N]; for (int k = 0; k < N; k++) { int rank = 0; ', ...
            'for (int j = 0; j < N; j++) rank += p[j] < p[k] || (p[j] == p[k] && j < k); own[rank] = p[k]; } ', ...
            'for (int k = 0; k < 2 * N; k++) out.record(k, own[k / 2] + 0.05 * rng.normal());'];
    for count = [2, 5]
        model = model_from_text(strrep(body, 'N', num2str(count)), 'Outputs', 2 * count, ...
                                'Parameters', num2cell(char('a' + (0:count - 1))), ...
                                'Lower', zeros(1, count), 'Upper', 6 * ones(1, count));
        result = silent_fit(model, kron(1:count, [1, 1]), 'Sigma', 0.05, 'Realizations', Inf);
        spans_all = all(result.ci(:, 1) < 1 & result.ci(:, 2) > count);
        is_doubted = ~result.reliable && has_note(result, 'followed up');
        assert(isequal([spans_all, is_doubted], count == [2, 5]), result.summary);
    end
end

function mirror_images_of_a_random_model_are_both_reported(device)
    body = ['real a = rng.uniform(-1.5707963, 1.5707963), r = rng.normal(0.1, 0.01);' ...
            'out.record(0, r * cos(a) + 0.25 - fabs(p[0] + p[1]) * 0.70710678);' ...
            'out.record(1, r * sin(a) + (p[1] - p[0]) * 0.70710678);'];
    model = model_from_text(body, 'Outputs', 2, 'Lower', [-1, -1], 'Upper', [1, 1], 'Device', device);
    data = [0.25 + 0.2 / pi - 0.8 / sqrt(2), 0.2 / sqrt(2)];
    result = silent_fit(model, data, 'Sigma', 0.01, 'Device', device);
    assert(all(strcmp(result.status, 'not unique')), result.summary);
    assert_near(sortrows(result.minima), [-0.5, -0.3; 0.3, 0.5], 0.015);
end

function a_cheap_model_is_run_until_the_data_set_the_limit(device)
    [model, exact] = two_steps(device);
    for seed = 1:3
        data = exact([0.2, 0.04]) + 0.002 * noise(51, seed);
        best = fminsearch(@(k) sum((exact(k) - data).^2), [0.2, 0.04], optimset('TolX', 1e-8, 'TolFun', 1e-12));
        result = silent_fit(model, data, 'Sigma', 0.002, 'Seed', seed, 'Device', device);
        % The data leave k1 a standard error of 0.0019.
        assert_near(result.x(1), best(1), 0.0019);
        assert(all(result.identifiable), result.summary);
    end
    bumped = silent_fit(model, data + 0.02 * exp(-((model.time(:) - 50) / 10).^2), 'Sigma', 0.002, 'Device', device);
    assert(bumped.lackOfFit && ~bumped.reliable, bumped.summary);
end

function the_size_of_a_noise_is_not_lost_near_zero()
    long_test();
    % Geometric Brownian motion and its square. Near s = 0 the model is quiet, and s has no slope.
    body = ['real w = 0; for (int k = 0; k < out.size(); k++) { w += 0.5 * rng.normal();' ...
            'real x = p[0] * exp((p[1] - p[2] * p[2] / 2) * out.time(k) + p[2] * w);' ...
            'out.record(k, 0, x); out.record(k, 1, x * x); }'];
    t = (0.25:0.25:5)';
    model = model_from_text(body, 'Parameters', {'x0', 'mu', 's'}, 'Time', t, 'Channels', 2, ...
                            'Lower', [0.1, -1, 0.001], 'Upper', [100, 1, 2], 'Log10', [true, false, true]);
    exact = [2 * exp(0.1 * t), 4 * exp(0.24 * t)];
    for seed = 1:4
        errors = reshape(noise(40, seed), 20, 2);
        result = silent_fit(model, exact .* (1 + 0.05 * errors), 'Sigma', 0.05 * exact, 'Seed', seed);
        assert(result.chi2 < sum(errors(:).^2) + 4 && abs(result.x(3) - 0.2) < 0.08, result.summary);
    end
end

function each_of_many_groups_finds_its_own_frequency()
    body = 'real gain = 1 + 0.1 * rng.normal(); for (int k = 0; k < out.size(); k++) ';
    t = (0.25:0.25:12)';
    model = model_from_text([body, 'out.record(k, gain * p[0] * cos(p[1] * out.time(k)));'], 'Time', t, ...
                            'Lower', [0.1, 0.1], 'Upper', [10, 12]);
    [sizes, frequencies] = deal([3, 1, 0.6, 2, 1.5], [2, 9.1, 5.3, 0.7, 7.7]);
    data = num2cell(sizes .* cos(t * frequencies) + 0.1 * reshape(noise(240, 1), 48, 5), 1);
    result = silent_fit(model, data, 'Sigma', 0.1, 'Group', {'c', 'd', 'e', 'f', 'g'}, 'Separate', {'a', 'b'});
    assert_near(result.x, [sizes, frequencies], 0.1);
end

function a_small_budget_is_blamed_and_not_the_data()
    [model, exact] = two_steps('auto');
    data = exact([0.2, 0.04]) + 0.002 * noise(51, 1);
    for seed = 1:10
        result = silent_fit(model, data, 'Sigma', 0.002, 'Budget', 30000, 'Seed', seed);
        assert(all(strcmp(result.status, 'unresolved')) && ~result.reliable, result.summary);
        assert(has_note(result, 'With ''Budget') && ~has_note(result, 'not determined'), result.summary);
    end
end

function an_unfinished_search_does_not_blame_the_data()
    model = swarmfit.filament('Time', 0:20:400, 'Units', 8);
    data = swarmfit.simulate(model, model.defaults, 'Seed', 5, 'Repetitions', 4000, 'Device', 'cpu');
    result = silent_fit(model, data, 'Free', {'g', 'kCaOff'}, 'Seed', 3, 'Budget', 60000, 'Device', 'cpu');
    assert(~result.reliable && ~has_note(result, 'fit as well') && has_note(result, 'Budget'), result.summary);
end

function one_epidemic_is_covered(device)
    addpath('benches/calibration');
    tally = calibration_fits(calibration_models({'Outbreak'}), 'one run', 1:12, 'Budget', 30000, 'Device', device);
    % Intervals that take a run's scatter for independent noise cover a third of the time.
    assert(mean(tally.covered) >= 0.95 - 3 * sqrt(0.95 * 0.05 / 12));
end

function runs_that_the_residuals_only_hint_at_are_allowed_for()
    addpath('benches/calibration');
    % In these data the noise of measurement leaves the scatter of the ten runs a chance of about 0.3.
    seeds = struct('Outbreak', 26, 'Colony', 8);
    for one = calibration_models(fieldnames(seeds))
        data = calibration_data(one, 'mean of ten, measured', seeds.(one.name));
        fit = @(varargin) silent_fit(one.model, data, 'Seed', seeds.(one.name), 'Device', 'cpu', varargin{:});
        holds = @(result) all(result.ci(:, 1)' < one.truth & one.truth < result.ci(:, 2)');
        result = fit();
        assert(holds(result) && has_note(result, 'may be'), result.summary);
        assert(~holds(fit('Realizations', Inf)));
    end
end

function a_known_number_of_runs_gives_the_generalised_least_squares_answer(device)
    % Of Brownian motion with a drift, only the end says anything of the drift, with the variance 1 / (n T).
    body = 'real x = 0; for (int k = 0; k < out.size(); k++) out.record(k, x += p[0] + rng.normal());';
    model = model_from_text(body, 'Parameters', {'drift'}, 'Time', 1:16, 'Lower', -5, 'Upper', 5, 'Device', device);
    misses = zeros(8, 2);
    for seed = 1:8
        [runs, t] = deal(1 + 3 * mod(seed, 2), (1:16)');
        data = cumsum(1 + noise(16, seed) / sqrt(runs));
        result = silent_fit(model, data, 'Realizations', runs, 'Seed', seed, 'Device', device);
        deviation = 1 / sqrt(16 * runs);
        assert_near(diff(result.ci) / (2 * 1.96 * deviation), 1.05, 0.15);
        misses(seed, :) = ([result.x, t \ data] - data(end) / 16) / deviation;
    end
    assert(norm(misses(:, 1)) < 0.7 * norm(misses(:, 2)), mat2str(misses, 2));
    assert_error(@() silent_fit(model, data, 'Realizations', 0), 'input:value', 'Realizations');
end

function each_kind_of_noise_is_covered_by_intervals_that_are_not_wide()
    addpath('benches/calibration');
    models = calibration_models({'decay', 'michaelis_menten', 'photobleaching'});
    for kind = {'constant', 'proportional', 'shot', 'correlated', 'heavy-tailed'}
        tallies = arrayfun(@(one) calibration_fits(one, kind{1}, 1:25), models);
        covered = vertcat(tallies.covered);
        assert_near(mean(covered), 0.95, 3 * sqrt(0.95 * 0.05 / numel(covered)));
        assert(~any(vertcat(tallies.misled)));
        assert(~strcmp(kind{1}, 'constant') || median(vertcat(tallies.width)) < 1.25);
    end
end

function a_narrow_peak_on_a_quiet_baseline_is_covered()
    long_test();
    [t, truth] = deal((500:2:600)', [3; 560; 4]);
    model = curve_model('p[0] * exp(-(t - p[1]) * (t - p[1]) / (2 * p[2] * p[2]))', t, [0, 500, 0.1], [10, 600, 50]);
    exact = 3 * exp(-(t - 560).^2 / 32);
    covered = zeros(3, 1);
    for seed = 1:150
        result = silent_fit(model, exact .* (1 + 0.1 * noise(51, seed)), 'Seed', seed);
        covered = covered + (result.ci(:, 1) <= truth & truth <= result.ci(:, 2));
    end
    assert(all(covered / 150 > 0.95 - 3 * sqrt(0.95 * 0.05 / 150)), mat2str(covered));
end

function a_frequency_at_irregular_times_is_not_mistaken_for_another()
    long_test();
    rand('state', 1);
    t = sort(10 * rand(40, 1));
    model = curve_model('p[0] * exp(-p[1] * t) * cos(p[2] * t)', t, [0, 0, 0], [1e6, 1e4, 1e4]);
    errors = 0.2 * noise(40, 8);
    for seed = 1:12
        result = silent_fit(model, 2 * exp(-0.1 * t) .* cos(90 * t) + errors, 'Seed', seed);
        assert(result.cost <= sqrt(mean(errors.^2)) || ~result.reliable, result.summary);
    end
end

function equal_groups_under_proportional_noise_show_no_difference()
    addpath('benches/calibration');
    verdicts = calibration_comparisons(calibration_models({'decay'}), 'proportional', 1:60);
    assert(mean(strcmp(verdicts, 'none')) >= 0.95 - 3 * sqrt(0.95 * 0.05 / 60));
end

function pacing_that_has_not_settled_is_not_reliable()
    paced = @(beats) swarmfit.filament('Time', 0:10:200, 'Period', 200, 'Beats', beats);
    truth = getfield(paced(2), 'defaults'); %#ok<GFLD>
    truth(5:6) = 0.004;
    data = swarmfit.simulate(paced(12), truth, 'Repetitions', 4000, 'Seed', 9)' + 0.002 * noise(21, 1);
    truth(6) = NaN;
    warning('off', 'swarmfit:simulate:notSettled', 'local');
    result = silent_fit(paced(2), data, 'Sigma', 0.003, 'Scale', 'fit', 'Offset', 'fit', 'Fixed', truth, 'Budget', ...
                        40000);
    assert(~result.reliable && has_note(result, 'has not settled'), result.summary);
end

function a_summary_can_be_recomputed_and_speaks_of_its_own_model()
    gene = example_model('gene_expression', 'Time', 0:6:60, 'Lower', [0.2, 0.02, 1, 0.05], 'Upper', [20, 2, 1, 0.05]);
    data = squeeze(swarmfit.simulate(gene, [2, 0.2, 1, 0.05], 'Repetitions', 20000, 'Seed', 5));
    result = silent_fit(gene, data + [0.5, 5] .* reshape(noise(22, 1), 11, 2), 'Sigma', [0.5, 5], 'Budget', 40000);
    printed = str2double(regexp(result.summary, 'Chi-square (\S+) for (\d+) degrees of freedom, p = (\d\.\d+)', ...
                                'tokens', 'once'));
    assert_near(printed(3), gammainc(printed(1) / 2, printed(2) / 2, 'upper'), 1e-3);
    assert_near(printed(1), ...
                sum(sum(((result.data - result.prediction).^2 - result.predictionSE.^2) ./ result.sigma.^2)), 0.01);
    assert(printed(2) == 20 && isempty(regexp(result.summary, 'pCa|preparation|\(ms\)', 'once')), result.summary);
end

function free_and_start_choose_the_parameters_and_add_starting_points()
    % No search would come upon a well that is so narrow.
    t = (1:20)';
    model = curve_model('p[1] * t * exp(-pow((p[0] - 0.7312) / 1e-7, 2)) + p[2]', t, [0, 0, 0], [1, 5, 5]);
    starts = {[0.73120003, 1, 0], struct('p1', 0.73120003), [0.1, 1, 1; 0.73120003, 1, 0]};
    for k = 1:numel(starts)
        result = silent_fit(model, 2 * t + 1, 'Sigma', 0.1, 'Fixed', struct('p2', 2), 'Start', starts{k});
        assert_near(result.x, [0.7312, 2, 1], [1e-8, 0, 0.01]);
    end
    assert(getfield(silent_fit(model, 2 * t + 1, 'Sigma', 0.1, 'Start', result), 'cost') < 0.01); %#ok<GFLD>
    assert_error(@() silent_fit(model, t, 'Start', [2, 1, 1]), 'input:value', 'Start');
    assert_error(@() silent_fit(model, t, 'Start', [0.5, 1]), 'input:shape', 'Start');

    steady = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.25:5);
    truth = steady.defaults .* (1 + strcmp(steady.names, 'g'));
    result = silent_fit(steady, swarmfit.simulate(steady, truth), 'Sigma', 0.01, 'Free', 'g');
    assert_near(result.x, truth, 1e-6 * truth);
    assert(sum(strcmp(result.status, 'fixed')) == 11);
    assert_error(@() silent_fit(steady, zeros(9, 1), 'Free', 'h'), 'input:value', 'Free');
end

function a_ratio_agrees_with_its_gain_and_each_fit_is_returned()
    t = (0:2:60)';
    model = curve_model('p[0] * exp(-p[1] * t) + p[2]', t, [0, 0, 0.01], [100, 10, 10]);
    data = {2 * exp(-0.1 * t) + 1 + 0.03 * noise(31, 1), 2 * exp(-0.075 * t) + 1 + 0.03 * noise(31, 2)};
    compare = @(varargin) swarmfit.compare(model, data, 'Group', {'a', 'b'}, 'Sigma', 0.03, 'Seed', 1, 'Display', ...
                                           'off', varargin{:});
    table = compare();
    assert(strcmp(table.verdict, 'p2') && table.ci(1, 1) < 0.75 && 0.75 < table.ci(1, 2), table.summary);
    assert(isequal(table.ci(:, 1) > 1 | table.ci(:, 2) < 1, table.gain > 3.84), table.summary);
    winner = table.fits{1};
    assert_near(winner.parameters.b.p2 / winner.parameters.a.p2, table.ratio(1), 1e-9);
    chi2 = @(fit) sum((vertcat(fit.prediction{:}) - vertcat(data{:})).^2) / 0.03^2;
    assert_near((chi2(table.sharedFit) - chi2(winner)) / table.inflation, table.gain(1), 0.01);
    hurried = compare('MaxTime', 0, 'Plot', false);
    assert(strcmp(hurried.verdict, 'cannot tell') && ~hurried.reliable && has_text(hurried.message, 'MaxTime'));
end

function groups_that_differ_tenfold_where_points_fail_are_never_alike()
    % The slow group's rate lies where the model begins to fail, and neither group can be fitted well.
    body = ['for (int k = 0; k < out.size(); k++)' ...
            '  out.record(k, p[0] * (k + p[1]) * (1 + 0.3 * rng.normal()) + 0 * sqrt(p[0] - 0.9 * rng.uniform()));'];
    model = model_from_text(body, 'Outputs', 4, 'Lower', [0.01, 0.1], 'Upper', [50, 10], 'Log10', true);
    warning('off', 'swarmfit:compare:lackOfFit', 'local');
    for seed = 1:4
        table = swarmfit.compare(model, {[2.4, 1.2, 1.4, 3.3], [4, 11, 24, 36]}, 'Sigma', {0.2, 2}, ...
                                 'Group', {'slow', 'fast'}, 'Budget', 6000, 'Seed', seed, 'Display', 'off');
        assert(~strcmp(table.verdict, 'none') && ~table.reliable, table.summary);
        assert(isequal(isnan(table.gain), strcmp(table.status, 'failed')));
    end
end

function raw_repetitions_are_those_that_the_mean_is_made_of(device)
    [gene, point] = example_model('gene_expression', 'Time', 0:10:30, 'Device', device);
    filament = small_filament();
    for one = {gene, [point; 2 * point]; filament, filament.defaults; gene, point .* (1:9)'}'
        run = @(varargin) swarmfit.simulate(one{:}, 'Repetitions', 7, 'Seed', 3, 'Device', device, varargin{:});
        [raw, means, errors] = deal(run('Raw', true), run(), nthargout(2, run));
        assert_near(mean(raw, 4), means, 1e-6 * max(means(:)));
        assert_near(std(raw, 0, 4) / sqrt(7), errors, 1e-6 * max(means(:)));
        assert(isequal(raw(:, :, :, 5), run('Repetitions', 1, 'FirstRepetition', 4)));
    end
    assert_error(@() swarmfit.simulate(gene, point, 'Raw', true, 'Repetitions', 1e9), 'input:tooLarge', 'Raw');
end

function values = noise(count, seed)
    randn('state', seed);
    values = randn(count, 1);
end

function [model, exact] = two_steps(device)
    % The share of molecules that have passed two steps in series.
    t = (0:2:100)';
    body = ['real end = rng.exponential(p[0]) + rng.exponential(p[1]);' ...
            'for (int k = 0; k < out.size(); k++) out.record(k, out.time(k) > end);'];
    model = model_from_text(body, 'Time', t, 'Lower', [0.09, 1e-3], 'Upper', [1, 0.09], 'Log10', true, 'Device', ...
                            device);
    exact = @(k) 1 - (k(2) * exp(-k(1) * t) - k(1) * exp(-k(2) * t)) / (k(2) - k(1));
end
