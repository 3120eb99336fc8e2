function tests = test_samples()
    % Fits to single cells and trials, against exact likelihoods. All data are simulated.
    %   The functions that return something are helpers.
    addpath('benches/likelihood');
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0, tests));
end

function counts_waits_and_decisions_reach_the_exact_maximum(device)
    for problem = {'telegraph', 'mixture', 'diffusion'; 300, 1000, 100}
        outcome = against_exact(sample_problem(problem{1}, 1, problem{2}), 1, 'Device', device, ...
                                'Budget', 1e6 + 2000 * problem{2});
        assert(outcome.gap < 0.4 && abs(outcome.excess) < 2 && ~outcome.result.lackOfFit, outcome.result.summary);
        assert_near(outcome.widths, 1.05, 0.3);
    end
end

function intervals_cover_and_the_test_of_fit_has_its_level()
    model = normal_model('auto');
    randn('state', 1);
    results = arrayfun(@(seed) fit_samples(model, 3 + 2 * randn(60, 1), 'Seed', seed, 'Budget', 1e5), 1:60);
    ends = [results.ci];
    covered = ends(:, 1:2:end) <= [3; 2] & [3; 2] <= ends(:, 2:2:end);
    assert(mean(covered(:)) > 0.95 - 3 * sqrt(0.05 / 120) && mean([results.lackOfFit]) < 0.05 + 3 * sqrt(0.05 / 60));
    skewed = fit_samples(model, exp(0.6 * randn(400, 1)), 'Budget', 1e6);
    assert(skewed.lackOfFit && ~skewed.reliable, skewed.summary);
end

function a_stray_is_named_and_moves_nothing(device)
    randn('state', 2);
    data = 3 + 2 * randn(200, 1);
    [clean, data(17)] = deal(data([1:16, 18:end]), 5000);
    result = fit_samples(normal_model(device), data, 'Device', device);
    assert_near(result.x, [mean(clean), std(clean, 1)], 0.3 * 2 ./ sqrt([200, 400]));
    assert(has_note(result, 'row 17 '), result.summary);
    result = fit_samples(normal_model(device), 1e6 + clean, 'Budget', 1e5, 'Device', device);
    assert(has_note(result, 'rows 1, 2, ') && ~result.reliable, result.summary);
end

function a_narrow_distribution_is_found_within_wide_bounds()
    model = model_from_text('out.record(0, p[0] + rng.normal());', 'Parameters', {'a'}, 'Outputs', 1, ...
                            'Lower', -1e4, 'Upper', 1e4);
    randn('state', 3);
    data = 4321 + randn(100, 1);
    assert_near(getfield(fit_samples(model, data), 'x'), mean(data), 0.03);
end

function the_interval_of_a_location_does_not_depend_on_the_bounds()
    randn('state', 7);
    for place = [0, 1, 100; 0, 1, 10; 612, 5, 1000; 612, 0.05, 1000]'
        noise = randn(200, 1);
        data = place(1) + place(2) * (noise - mean(noise)) / std(noise, 1);
        result = fit_samples(normal_model('auto'), data, 'Lower', [-place(3), 0.01], 'Upper', [place(3), 20]);
        errors = place(2) ./ sqrt([200, 400]);
        assert_near(result.x, place(1:2)', 0.4 * errors);
        assert_near(diff(result.ci, 1, 2)' ./ (3.92 * errors), 1.03, 0.13);
    end
end

function peaks_with_empty_stretches_between_them_have_their_likelihood()
    bodies = {'rng.uniform() < p[0] ? 0 : rng.poisson(200 * p[1])', 'rng.normal(rng.uniform() < p[0] ? -80 : 0, p[1])'};
    normal = @(y, sd) exp(-(y / sd).^2 / 2) / (sd * sqrt(2 * pi));
    densities = {@(x, y) x(1) * (y == 0) + (1 - x(1)) * exp(y * log(200 * x(2)) - 200 * x(2) - gammaln(y + 1)), ...
                 @(x, y) x(1) * normal(y + 80, x(2)) + (1 - x(1)) * normal(y, x(2))};
    for k = 1:2
        model = model_from_text(['out.record(0, ', bodies{k}, ');'], 'Outputs', 1, 'Lower', [0, 0.1], 'Upper', [1, 5]);
        for seed = 1:3
            data = reshape(swarmfit.simulate(model, [0.6, 1], 'Raw', true, 'Repetitions', 400, 'Seed', seed), [], 1);
            result = fit_samples(model, data, 'Budget', 4e6);
            assert_near(result.logLikelihood, sum(log(densities{k}(result.x, data))), 1.5);
        end
    end
end

function trials_without_a_response_need_no_time()
    model = model_from_text('real t = rng.exponential(p[0]); out.record(0, t < 1); out.record(1, t);', ...
                            'Parameters', {'rate'}, 'Outputs', 2, 'Lower', 0.01, 'Upper', 100);
    rand('state', 8);
    times = -log(rand(300, 1));
    [seen, best] = deal(nnz(times < 1), nnz(times < 1) / sum(min(times, 1)));
    result = fit_samples(model, [times < 1, times + 0 ./ (times < 1)]);
    assert_near([result.x, result.logLikelihood], [best, seen * (log(best) - 1)], [0.3 * best / sqrt(seen), 1]);
    assert(result.pValue > 0.001 && isscalar(result.histograms), result.summary);
end

function rows_may_see_different_outputs_and_several_together(device)
    % Three steps of a random walk. Some rows see all, and others a single one.
    body = 'real x = 0; for (int k = 0; k < 3; k++) out.record(k, x += p[0] + p[1] * rng.normal());';
    model = model_from_text(body, 'Outputs', 3, 'Lower', [-5, 0.1], 'Upper', [5, 10], 'Device', device);
    randn('state', 4);
    data = cumsum(0.5 + 1.5 * randn(600, 3), 2);
    data(301:450, 1:2) = NaN;
    data(451:end, [1, 3]) = NaN;
    steps = [reshape(diff([zeros(300, 1), data(1:300, :)], 1, 2), [], 1); data(301:450, 3); data(451:end, 2)];
    spans = repelem([1; 3; 2], [900, 150, 150], 1);
    exact = @(x) -sum((steps - spans * x(1)).^2 ./ spans / (2 * x(2)^2) + log(x(2)));
    [best, errors] = exact_maximum(exact, [0.5, 1.5]);
    result = fit_samples(model, data, 'Budget', 2e6, 'Device', device);
    assert_near(result.x, best, 0.8 * errors);
    assert_near(result.logLikelihood, -sum(1 + log(2 * pi * spans * best(2)^2)) / 2, 15);
    assert_near(diff(result.ci, 1, 2)' ./ (3.92 * errors), 1.2, 0.3);
end

function a_point_mass_beside_continuous_values_is_counted_exactly()
    model = model_from_text('out.record(0, fmin(p[0] * rng.exponential(), real(2.1)));', 'Parameters', {'a'}, ...
                            'Outputs', 1, 'Lower', 0.1, 'Upper', 100, 'Precision', 'single');
    rand('state', 5);
    data = min(-1.5 * log(rand(300, 1)), 2.1);
    [result, seen] = deal(fit_samples(model, data), nnz(data < 2.1));
    best = sum(data) / seen;
    assert_near([result.x, result.logLikelihood], [best, -seen * (log(best) + 1)], [0.3 * best / sqrt(seen), 1.5]);
end

function samples_join_other_data_and_are_compared_and_resampled()
    [model, line] = deal(normal_model('auto'), curve_model('p[0]', 1:50, -100, 100, 'Parameters', {'a'}));
    randn('state', 6);
    warning('off', 'swarmfit:fit:notShared', 'local');
    [cells, readings] = deal(3 + 2 * randn(100, 1), 3 + randn(50, 1));
    result = silent_fit({model, line}, {cells, readings}, 'Observed', {'samples', 'mean'}, 'Sigma', 1, 'Budget', 1e6);
    exact = @(x) -sum((cells - x(1)).^2 / (2 * x(2)^2) + log(x(2))) - sum((readings - x(1)).^2) / 2;
    best = exact_maximum(exact, [3, 2]);
    assert_near(result.x, best, 0.3 * [1 / sqrt(75), 2 / sqrt(200)]);
    wider = 3 + 4 * randn(100, 1);
    table = swarmfit.compare(model, {cells, wider}, 'Observed', 'samples', 'Group', {'wt', 'tg'}, ...
                             'Seed', 1, 'Display', 'off', 'Budget', 2e6);
    assert(strcmp(table.verdict, 'b'), table.summary);
    assert_near(log(table.ci(1, :)), log(std(wider) / std(cells)) + 0.1 * [-1.96, 1.96], 0.05);
    result = fit_samples(model, cells, 'Bootstrap', 150, 'Profile', 'a');
    widths = diff([result.ci; result.bootstrap.ci; result.profiles{1}.ci], 1, 2)';
    assert_near(widths ./ (3.92 * std(cells) ./ sqrt([100, 200, 100, 200, 100])), 1, 0.3);
end

function a_result_is_kept_resumed_predicted_from_exported_and_drawn()
    need_program('gnuplot');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    problem = sample_problem('diffusion', 1, 100);
    fit = @(varargin) fit_samples(problem.model, problem.data, 'Budget', 4e4, 'Checkpoint', ...
                                  fullfile(folder, 'run'), varargin{:});
    result = fit('Plot', fullfile(folder, 'live.png'));
    assert(isequal(result.x, getfield(fit(), 'x')) && isequal(result.data, problem.data));
    [y, se] = swarmfit.predict(result, 'Repetitions', 4096, 'Seed', 1);
    assert_near(result.prediction, y, 4 * hypot(se, result.predictionSE));
    each = [result.histograms{:}];
    assert(isequal([each.givenValue], [0, 1]) && sum(each(1).data) <= mean(problem.data(:, 1) == 0) + 1e-12);
    assert_near(sum(each(2).model), y(1), 0.1);
    swarmfit.export(result, fullfile(folder, 'fit.csv'));
    table = dlmread(fullfile(folder, 'fit_histograms.csv'), ',', 1, 0);
    assert(isequal(table(:, end - 1:end), [vertcat(each.data), vertcat(each.model)]));
    handle = swarmfit.plot(result);
    shown = cell2mat(get(findobj(handle, 'Tag', 'distribution'), 'YData'));
    close(handle);
    assert(isequal(sortrows(shown), sortrows([each.model]')) && exist(fullfile(folder, 'live.png'), 'file'));
end

function bad_samples_are_refused_by_their_row()
    model = model_from_text('out.record(0, p[0]);', 'Outputs', 4, 'Lower', [0, 0], 'Upper', [1, 1]);
    fit = @(varargin) @() fit_samples(model, varargin{:});
    assert_error(fit([1, NaN, NaN, NaN; 1, 2, 3, 4]), 'input:value', 'Row 2');
    assert_error(fit([1, NaN, NaN, NaN; NaN(1, 4); Inf, NaN, NaN, NaN]), 'input:value', 'Row 3');
    assert_error(fit(NaN(2, 4)), 'input:value', 'only NaN');
    assert_error(fit(ones(4, 2)), 'input:shape', '4 columns');
    for option = {'Sigma', 'Noise', 'Scale', 'Trials'; 1, 'poisson', 'fit', 3}
        assert_error(fit([1, NaN, NaN, NaN], option{:}), 'option:unsupported', option{1});
    end
    assert_error(@() fit_samples(swarmfit.filament('Time', 10), [1; 2]), 'option:unsupported', 'your own');
end

function model = normal_model(device)
    model = model_from_text('out.record(0, p[0] + p[1] * rng.normal());', 'Outputs', 1, 'Lower', [-100, 0.01], ...
                            'Upper', [100, 100], 'Device', device);
end

function result = fit_samples(varargin)
    result = silent_fit(varargin{1:2}, 'Observed', 'samples', varargin{3:end});
end
