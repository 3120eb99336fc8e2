function tests = test_joint_fit()
    tests = localfunctions();
end

function experiments_in_cells_share_parameters_and_come_back_in_cells(device)
    [curve, steady] = steady_data(1, 'g', 0.5);
    twitch = swarmfit.filament('Protocol', 'restretch', 'pCa', 5, 'Time', 0:10:60, 'Units', 4);
    p = steady.defaults;
    p(6) = 0.03;
    force = swarmfit.simulate(twitch, p, 'Repetitions', 20000, 'Seed', 9)';
    result = swarmfit.fit({steady, twitch}, {curve, 50 * force}, 'Sigma', {0.005, 0.5}, 'Scale', {[], 'fit'}, ...
                          'Fixed', only_free(steady, 'g'), 'Budget', 50000, 'Seed', 1, 'Device', device, ...
                          'Display', 'off', 'Plot', false);
    assert_near([result.parameters.g, result.scale], [0.03, 1, 50], [0.003, 0, 5]);
    assert(isequal(result.time, {steady.pCa, twitch.time}) && isequal(result.model, {steady, twitch}));
    assert_near(result.prediction{1}, curve, 0.025);
    assert_near(result.prediction{2}, 50 * force, 2);
end

function models_share_only_the_names_that_they_have_in_common()
    t = (0:9)';
    models = {line_model(), line_model('Parameters', {'c', 'b'})};
    result = line_fit(models, {1 + 2 * t, -3 + 2 * t}, 'Sigma', 0.1);
    assert(isequal(result.names, {'a', 'b', 'c'}));
    assert_near(result.x, [1, 2, -3], 0.01);
end

function each_form_of_sigma_gives_its_weighted_least_squares()
    t = (0:9)';
    data = 1 + 2 * t + 0.2 * sin(t.^2);
    model = line_model();
    each = 0.1 + t / 20;
    correlated = each .* 0.5.^abs(t - t') .* each';
    for form = {0.2, each, each', correlated; 0.04 * eye(10), diag(each.^2), diag(each.^2), correlated}
        result = line_fit(model, data, 'Sigma', form{1});
        whitener = chol(form{2})';
        best = (whitener \ [t.^0, t]) \ (whitener \ data);
        assert_near(result.x, best', [0.01, 0.002]);
        assert_near([result.chi2, result.dof], [norm(whitener \ (data - [t.^0, t] * best))^2, 8], [0.02, 0]);
    end
end

function sigma_may_have_a_value_for_each_channel()
    t = (0:9)';
    model = line_model('Channels', 2);
    data = [1 + 2 * t, 2 * (5 + 2 * t)];
    by_channel = line_fit(model, data, 'Sigma', [0.01, 100]);
    assert_near(by_channel.x, [1, 2], 0.01);
    by_value = line_fit(model, data, 'Sigma', repmat([0.01, 100], 10, 1));
    assert(isequal(by_value.x, by_channel.x));
end

function a_separate_parameter_has_a_value_for_each_group()
    result = mutant_fit();
    found = result.parameters;
    assert_near([found.wt.g, found.mutant.g, found.kCaOff], [0.06, 0.03, 0.35], [0.006, 0.003, 0.035]);
    assert(found.wt.kCaOff == found.kCaOff && ~isfield(found, 'g') && isequal(result.group, {'wt', 'mutant'}));
    assert(isequal(result.names(result.identifiable), {'kCaOff', 'wt.g', 'mutant.g'}));
end

function a_scale_for_each_group_warns_and_a_shared_one_does_not()
    assert_warning(@() mutant_fit('Scale', 'fit'), 'fit:hiddenDifference', 'shared');
    warning('error', 'swarmfit:fit:hiddenDifference', 'local');
    result = steady_fit({40 * steady_data(1), 40 * steady_data(2, 'g', 0.5)}, {'g'}, 'Group', {'wt', 'mutant'}, ...
                        'Separate', 'g', 'Scale', 'shared', 'Sigma', 0.2);
    assert(result.scale(1) == result.scale(2));
    assert_near(result.scale, 40, 2);
end

function what_the_data_do_not_determine_gets_the_whole_range()
    % The steady state depends on kCaOn and kCaOff only through their ratio.
    result = steady_fit(steady_data(1), {'kCaOn', 'kCaOff', 'g'});
    assert(isequal(result.status([1, 2, 5, 6]), {'not determined', 'not determined', 'fixed', 'determined'}));
    assert(isequal(result.ci(1:2, :), [0.02, 0.5; 0.05, 2]) && isequal(find(result.identifiable), 6));
    result = steady_fit(steady_data(1), {'g'}, 'Intervals', false);
    assert(strcmp(result.status{6}, 'unknown') && all(isnan([result.ci(6, :), result.band'])));
end

function too_small_a_sigma_is_lack_of_fit()
    result = steady_fit(steady_data(1), {'g'}, 'Sigma', 0.0005);
    assert(result.lackOfFit && ~result.reliable && has_text(result.summary, 'Lack of fit'));
end

function a_profile_agrees_with_the_interval_of_a_nearly_linear_fit()
    result = mutant_fit('Profile', 'g');
    profiles = [result.profiles{:}];
    assert(isequal({profiles.name}, {'wt.g', 'mutant.g'}));
    for profile = profiles
        ci = result.ci(strcmp(result.names, profile.name), :);
        assert_near(profile.ci, ci, 0.25 * diff(ci));
        assert(min(profile.chi2) == 0 && all(profile.chi2([1, end]) > profile.threshold) && issorted(profile.values));
    end
end

function the_bootstrap_spreads_as_the_replicates_do()
    result = bootstrap_fit();
    assert(isequal(size(result.bootstrap.x), [50, 12]) && all(result.bootstrap.x(:, 1) == 0.09));
    widths = diff(result.bootstrap.ci([2, 6], :), 1, 2) ./ diff(result.ci([2, 6], :), 1, 2);
    assert_near(log(widths), 0, log(3));
end

function compare_names_the_parameter_that_changed()
    table = steady_comparison({steady_data(1), steady_data(2, 'g', 0.5)}, {'kCaOff', 'g'});
    assert(strcmp(table.verdict, 'g') && isequal(table.names, {'g'; 'kCaOff'}) && table.gain(1) > table.threshold);
    assert_near([table.ratio(1), table.ci(1, :)], 0.5, 0.05);
    printed = evalc_of(@() steady_comparison(table.data, {'kCaOff', 'g'}, 'Candidates', 'g', 'Display', 'final'));
    assert(has_text(printed, 'Verdict: g') && ~has_text(printed, 'kCaOff'), printed);
end

function compare_says_none_or_that_it_cannot_tell()
    table = steady_comparison({steady_data(1), steady_data(1)}, {'kCaOff', 'g'});
    assert(strcmp(table.verdict, 'none'), table.summary);
    table = steady_comparison({steady_data(1), steady_data(2, 'kCaOff', 0.5)}, {'kCaOn', 'kCaOff'});
    assert(strcmp(table.verdict, 'cannot tell'), table.summary);
end

function results_survive_saving()
    kept.joint = mutant_fit('Profile', true);
    kept.resampled = bootstrap_fit();
    kept.custom = steady_fit(steady_data(1), {'g'}, 'Cost', @(y, data) norm(y - data));
    kept.table = steady_comparison(kept.joint.data, {'kCaOff', 'g'});
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    save('-v7', fullfile(folder, 'saved.mat'), '-struct', 'kept');
    assert(isequaln(load(fullfile(folder, 'saved.mat')), kept));
end

function a_result_holds_what_it_takes_to_repeat_its_run(device)
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    log_file = fullfile(folder, 'log.txt');
    % The seed is drawn, and a later option replaces an earlier one of another letter case.
    first = quick_fit({linspace(0, 0.2, 31), linspace(0, 0.3, 31)}, 'seed', [], struct('SIGMA', {{0.1, 0.2}}), ...
                      'maxiterations', 4, 'Device', device, 'Log', log_file);
    delete(log_file);
    again = swarmfit.fit(first.model, first.data, first.options, 'Plot', false);
    timed = {'seconds', 'summary'};
    assert(isequaln(rmfield(again, timed), rmfield(first, timed)) && ~exist(log_file, 'file'));

    first = steady_comparison({steady_data(1), steady_data(2, 'g', 0.5)}, {'kCaOff', 'g'}, 'Seed', []);
    assert(isequaln(rmfield(swarmfit.compare(first.model, first.data, first.options), timed), rmfield(first, timed)));
end

function a_cost_function_is_kept_as_text_and_must_be_given_again()
    cost = @(y, data) max(abs(y - data));
    first = steady_fit(steady_data(1), {'g'}, 'Cost', cost);
    assert_error(@() swarmfit.fit(first.model, first.data, first.options), 'input:class', 'Cost');
    again = swarmfit.fit(first.model, first.data, first.options, 'Cost', cost, 'Plot', false);
    assert(strcmp(first.options.Cost, func2str(cost)) && isequal(again.x, first.x));
end
