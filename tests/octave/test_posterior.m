function tests = test_posterior()
    % Priors and posteriors, against quadrature and conjugate laws. All data are simulated.
    %   The functions that return something are helpers.
    addpath('benches/posterior');
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0, tests));
end

function post = exact(name, is_random, varargin)
    [outcome, post] = against_quadrature(exact_problem(name, 7, is_random), 'Seed', 7, varargin{:});
    assert(post.reliable, '%s: %s', name, post.summary);
    % The 2,000 samples count as 1,200 independent ones. These are four standard errors.
    assert_near([outcome.means, outcome.deviations], 0, 4 ./ sqrt(1200 * [1, 1, 2, 2]));
    assert_near([outcome.evidence, outcome.share], 0, [max(0.1, 3 * outcome.evidenceSE), 0.04]);
end

function post = silent(varargin)
    post = swarmfit.sample(varargin{1:2}, 'Seed', 1, 'Display', 'off', 'Plot', false, varargin{3:end});
end

function [given, mean, covariance] = straight_line(prior_of_a)
    % With normal priors, the posterior is normal.
    randn('state', 1);
    design = [ones(10, 1), (0:9)'];
    data = design * [1; 2] + 0.5 * randn(10, 1);
    covariance = inv(design' * design / 0.25 + diag([prior_of_a(2), 3].^-2));
    mean = (covariance * (design' * data / 0.25 + [prior_of_a(1) / prior_of_a(2)^2; 0]))'; %#ok<MINV>
    prior = struct('a', {[{'normal'}, num2cell(prior_of_a)]}, 'b', {{'normal', 0, 3}});
    given = {line_model('Lower', [-Inf, -Inf], 'Upper', [Inf, Inf]), data, 'Sigma', 0.5, 'Prior', prior};
end

function [given, density] = decay(rate, lower, upper)
    % Survival under a RATE of 0.3. DENSITY gives the likelihood for a column of rates.
    [time, data] = deal(0:10, exp(-0.3 * (0:10)));
    given = {curve_model(['rng.exponential(', rate, ') > k'], time, lower, upper), data, 'Sigma', 0.02, ...
             'Realizations', Inf};
    density = @(rates) prod(exp(-0.5 * ((exp(-rates * time) - data) / 0.02).^2) / (0.02 * sqrt(2 * pi)), 2);
end

function exact_models_have_the_exact_posterior(device)
    for name = {'normal', 'unknown noise', 'poisson', 'binomial', 'scale and offset'}
        assert(strcmp(getfield(exact(name{1}, false, 'Device', device), 'method'), 'direct')); %#ok<GFLD>
    end
end

function the_simulations_noise_neither_narrows_nor_shifts_it(device)
    long_test(device);
    for name = {'normal', 'unknown noise', 'poisson'}
        post = exact(name{1}, true, 'Device', device, 'Realizations', Inf);
        assert(strcmp(post.method, 'emulator') && post.emulatorError < 0.1);
    end
end

function samples_have_the_exact_posterior(device)
    long_test(device);
    % The boxes of rows that lie close together overlap, which must not add to the evidence.
    outcomes = arrayfun(@(seed) against_quadrature(exact_problem('five rows', seed, true), 'Seed', seed, ...
                                                   'Device', device), 1:8);
    assert_near(mean([outcomes.evidence]), 0, 4 * norm([outcomes.evidenceSE]) / 8);
    assert(strcmp(getfield(exact('five rows', true, 'Device', device), 'method'), 'nearness')); %#ok<GFLD>
    exact('300 rows', true, 'Device', device);
end

function unequal_modes_keep_their_shares(device)
    for is_random = [false, true]
        post = exact('two modes', is_random, 'Device', device, 'Realizations', Inf);
        assert(numel(post.modeShares) == 2 && isequal(post.mode == 1, post.samples(:, 1) > 0));
    end
    found = swarmfit.families(post, 'Display', 'off', 'Plot', false);
    assert(found.count == 2 && isequal(sort(sign(found.x(:, 1))), [-1; 1]));
end

function a_wavy_mean_keeps_all_its_modes(device)
    % Whole turns hardly change the data, so there are four modes.
    model = model_from_text(['for (int k = 0; k < 5; k++) ', ...
                             'out.record(k, sin(p[0] * out.time(k)) + 0.3 * rng.normal());'], ...
                            'Parameters', {'w'}, 'Time', [1:4, 5.01], 'Lower', 0, 'Upper', 25);
    [data, place] = deal(sin(7.3 * model.time(:)'), linspace(0, 25, 50001)');
    density = exp(-0.5 * sum(((sin(place * model.time(:)') - data) / 0.08).^2, 2));
    shares = density' * (round((place - 1) / (2 * pi)) == 0:3) / sum(density);
    for seed = 1:3
        post = silent(model, data, 'Sigma', 0.08, 'Seed', seed, 'Device', device);
        assert_near(mean(round((post.samples - 1) / (2 * pi)) == 0:3), shares, 4 * sqrt(shares / 1200));
    end
end

function a_mode_that_the_emulator_cannot_see_is_named()
    % The data suit a broad peak at -2 and one at 3 that is a thousand times narrower.
    model = model_from_text(['real broad = p[0] + 2, narrow = 1000 * (p[0] - 3); for (int k = 0; k < 4; k++) ', ...
                             'out.record(k, exp(-broad * broad) + exp(-narrow * narrow) + 0.2 * rng.normal());'], ...
                            'Parameters', {'x'}, 'Outputs', 4, 'Lower', -5, 'Upper', 5);
    post = silent(model, [0.95, 1.05, 1, 0.98], 'Sigma', 0.05, 'Start', 3, 'Realizations', Inf);
    assert(~post.reliable && has_note(post, 'lack a mode at x = 3'), post.summary);
end

function a_rate_is_found_in_a_sliver_of_its_bounds(device)
    [given, density] = decay('p[0]', 0, 1000);
    rates = (0.2:1e-4:0.4)';
    weights = density(rates);
    centre = weights' * rates / sum(weights);
    deviation = sqrt(weights' * (rates - centre).^2 / sum(weights));
    post = silent(given{:}, 'Device', device);
    assert(post.reliable, post.summary);
    assert_near([mean(post.samples) - centre, std(post.samples) - deviation] / deviation, 0, 4 ./ sqrt([1200, 2400]));
    assert_near(post.logEvidence, log(sum(weights) * 1e-4 / 1000), 0.1);
end

function samples_on_a_plateau_are_never_reliable()
    % Whether or not the search finds the rate, and whichever way the check of the fit then goes.
    for seed = 1:3
        given = decay('p[0] + 1e4', -1e4, 0);
        post = silent(given{:}, 'Seed', seed);
        assert(~post.reliable || abs(post.median + 1e4 - 0.3) < 0.02, post.summary);
    end
end

function a_curved_ridge_keeps_its_thin_ends(device)
    % Two factors between 0.01 and 10 have the product 0.3. Along the ridge each one's density goes as 1 / x.
    share = 2 * log(10 / 5) / log(10 / 0.03);
    for shift = [0, 5]
        % With the shift, no logarithm makes the ridge straight.
        given = decay(sprintf('(p[0] + %d) * (p[1] + %d)', shift, shift), [0.01, 0.01] - shift, [10, 10] - shift);
        for seed = 1:2
            post = silent(given{:}, 'Seed', seed, 'Device', device);
            assert(post.reliable, post.summary);
            assert_near(mean(max(post.samples, [], 2) + shift > 5), share, 4 * sqrt(share * (1 - share) / 1200));
        end
    end
end

function a_good_fit_wins_against_a_vast_plateau(device)
    % A protein's rise has the height p1 * p3 and two decay rates. Nearly all of the prior has one rate so fast that it
    % does not show, which fits worse.
    long_test();
    time = 2:4:58;
    shape = @(b, d) (1 - (d .* exp(-b * time) - b .* exp(-d * time)) ./ (d - b)) ./ (b .* d);
    text = 'p[0] * p[2] / (p[1] * p[3]) * (1 - (p[3] * exp(-p[1] * t) - p[1] * exp(-p[3] * t)) / (p[3] - p[1]))';
    randn('state', 1);
    data = 2 * shape(0.2, 0.05) + 5 * randn(size(time));
    % The height enters linearly, and its prior density is ln(1e6 / height) / 1e6.
    step = 0.02;
    [b, d] = ndgrid(exp(log(100) - step / 2:-step:-8), exp(log(100) - step / 2.1:-step:-8));
    curves = shape(b(:), d(:));
    heights = curves * data' ./ sum(curves.^2, 2);
    weights = prod(exp(-0.5 * ((heights .* curves - data) / 5).^2) / (5 * sqrt(2 * pi)), 2) .* ...
              sqrt(2 * pi * 25 ./ sum(curves.^2, 2)) .* max(0, log(1e6 ./ heights)) / 1e6 .* ...
              b(:) .* d(:) * step^2 / 1e4;
    share = weights' * (max(b(:), d(:)) > 2) / sum(weights);
    assert(share < 0.5);
    model = curve_model([text, ' + rng.normal()'], time, zeros(1, 4), [1000, 100, 1000, 100]);
    for seed = 1:2
        post = silent(model, data, 'Sigma', 5, 'Realizations', Inf, 'Seed', seed, 'Device', device);
        assert(post.reliable, post.summary);
        assert_near([mean(max(post.samples(:, [2, 4]), [], 2) > 2), post.logEvidence], [share, log(sum(weights))], ...
                    [0.04, 0.2]);
    end
end

function a_mean_that_rests_on_rare_repetitions_is_doubted()
    % The mean does not depend on the lognormal factor's spread, but most means of a few runs do.
    model = model_from_text(['for (int k = 0; k < 8; k++) ', ...
                             'out.record(k, exp(p[1] * rng.normal() - p[1] * p[1] / 2 - p[0] * k));'], ...
                            'Parameters', {'rate', 'spread'}, 'Outputs', 8, 'Lower', [0, 0], 'Upper', [2, 3]);
    for most = [1, 3]
        post = silent(model, exp(-0.4 * (0:7)), 'Sigma', 0.05, 'Upper', [2, most], 'Realizations', Inf, 'Budget', 1e7);
        assert([post.reliable, has_note(post, 'rare and huge')] == [most == 1, most == 3], post.summary);
    end
end

function modes_are_told_apart_among_many_parameters()
    % The data give the squares of two parameters and the values of six, so four modes have equal shares.
    model = curve_model('k < 2 ? p[k] * p[k] : p[k]', 1:8, -3 * ones(1, 8), 3 * ones(1, 8));
    for seed = 1:2
        post = swarmfit.sample(model, [1, 1, zeros(1, 6)], 'Sigma', 0.2, 'Seed', seed, 'Display', 'off', 'Plot', false);
        assert(numel(post.modeShares) == 4, post.summary);
        assert(size(unique([post.mode(:), post.samples(:, 1:2) > 0], 'rows'), 1) == 4);
        assert_near(post.modeShares, 0.25, 4 * sqrt(0.25 * 0.75 / 2000));
    end
end

function small_modes_keep_their_shares_among_many_parameters()
    % Only the squares of the first three are seen, and their priors favour one sign.
    model = curve_model('k < 3 ? p[k] * p[k] : p[k]', 1:8, -5 * ones(1, 8), 5 * ones(1, 8));
    [centres, place] = deal([0.15, 0.3, 0.45, zeros(1, 5)], linspace(-3, 3, 6001)');
    prior = cell2struct(arrayfun(@(centre) {{'normal', centre, 1}}, centres), model.names, 2);
    density = exp(-0.5 * ((place.^2 - 1) / 0.1).^2 - 0.5 * (place - centres(1:3)).^2);
    above = sum(density(place > 0, :)) ./ sum(density);
    shares = prod(abs((dec2bin(0:7) == '1') - above), 2);
    for seed = 2:3
        post = silent(model, ones(8, 1), 'Sigma', 0.1, 'Prior', prior, 'Seed', seed);
        assert_near(mean((post.samples(:, 1:3) < 0) * [4; 2; 1] == (0:7))', shares, 4 * sqrt(shares / 1200));
    end
end

function a_wait_near_zero_has_its_exact_evidence()
    model = model_from_text('out.record(0, rng.exponential(p[0]));', 'Parameters', {'rate'}, 'Outputs', 1);
    for wait = [0.002, 0.03]
        post = silent(model, wait, 'Observed', 'samples', 'Prior', struct('rate', {{'gamma', 2, 1}}));
        assert_near(post.logEvidence, log(2 / (1 + wait)^3), min(0.1, 4 * post.logEvidenceSE));
    end
end

function thirty_rows_give_their_own_scatter()
    % Boxes that are wider than the rows' range favour a model with no scatter at all.
    model = model_from_text('out.record(0, rng.normal(p[0], p[1]));', 'Outputs', 1, 'Lower', [-10, 0.01], ...
                            'Upper', [10, 10]);
    randn('seed', 1);
    rows = 1 + 0.5 * randn(30, 1);
    post = silent(model, rows, 'Observed', 'samples');
    % The exact posterior of the scatter has a standard deviation of 14%.
    assert_near(median(post.samples(:, 2)) / std(rows), 1.02, 0.07);
end

function a_conflict_cannot_hide_in_the_size_of_the_noise()
    warning('off', 'swarmfit:fit:priorConflict', 'local');
    given = straight_line([1, 1]);
    for centre = [1, 60]
        prior = struct('a', {{'normal', centre, 0.5}}, 'b', {{'normal', 0, 30}});
        for result = {silent(given{1:2}, 'Prior', prior), silent_fit(given{1:2}, 'Prior', prior)}
            assert(has_note(result{1}, 'conflict with the Prior of a:') == (centre > 1));
        end
    end
end

function a_random_model_may_have_dozens_of_modes()
    % The data give the squares of five parameters, so each of the 32 choices of signs is a mode.
    model = curve_model('p[k] * p[k] + 0.05 * rng.normal()', 1:5, -2 * ones(1, 5), 2 * ones(1, 5));
    post = silent(model, ones(1, 5), 'Sigma', 0.1, 'Realizations', Inf);
    assert(numel(post.modeShares) == 32, post.summary);
    assert(size(unique(post.samples > 0, 'rows'), 1) == 32);
    assert(size(unique([post.mode(:), post.samples > 0], 'rows'), 1) == 32);
end

function the_particles_reach_the_neck_of_a_funnel()
    long_test();
    % Eight coefficients with normal priors, and unknown noise. They integrate out, which leaves a sum over its size.
    randn('state', 5);
    design = randn(14, 8);
    data = design * 2 * randn(8, 1) + 0.5 * randn(14, 1);
    names = arrayfun(@(k) sprintf('b%d', k), 1:8, 'UniformOutput', false);
    body = ['for (int k = 0; k < 14; k++) { real y = 0; ' ...
            'for (int j = 0; j < 8; j++) y += p[j] * input.data(0)[k + 14 * j]; out.record(k, y); }'];
    model = model_from_text(body, 'Parameters', names, 'Outputs', 14, 'Data', design, 'Compile', 'generic');
    post = silent(model, data, 'Prior', [names; repmat({{'normal', 0, 2}}, 1, 8)]');
    ln_sizes = -5:0.01:3;
    covariance = @(ln_size) 4 * (design * design') + exp(2 * ln_size) * eye(14);
    density = arrayfun(@(at) exp(-data' / covariance(at) * data / 2) / sqrt(det(2 * pi * covariance(at))), ln_sizes);
    assert_near(post.logEvidence, log(0.01 * sum(density) / log(1e7 * sqrt(mean(data.^2)) / std(data))), 0.1);
    below = interp1(ln_sizes, cumsum(density) / sum(density), log([post.nuisances.median, post.nuisances.ci]));
    assert_near(below, [0.5, 0.025, 0.975], 4 * sqrt([0.25, 0.025, 0.025] / 1200));
end

function one_run_of_the_model_gives_the_width_of_its_own_scatter()
    long_test();
    % A random walk's drift is known from its steps. The mean curve says nothing of their size, b.
    randn('state', 6);
    steps = 0.5 + randn(30, 1);
    walk = 'real x = 0; for (int k = 0; k < 30; k++) out.record(k, x += p[0] + p[1] * rng.normal());';
    model = model_from_text(walk, 'Outputs', 30, 'Lower', [-3, 0.05], 'Upper', [3, 5], 'Compile', 'generic');
    post = silent(model, cumsum(steps), 'Realizations', 1, 'Sigma', 0.01, 'Budget', 5e6);
    assert_near(post.ci(1, :), mean(steps) + [-2, 2] * std(steps) / sqrt(30), 0.6 * std(steps) / sqrt(30));
    assert(isnan(post.logEvidence));
end

function small_noise_on_a_large_baseline_is_found_from_a_joint_fit()
    randn('state', 7);
    data = num2cell(1e7 + 0.1 * (0:9)' + 0.05 * randn(10, 2), 1);
    result = silent_fit(line_model('Lower', [1e7 - 9, -9], 'Upper', [1e7 + 9, 9]), data);
    post = swarmfit.sample(result, 'Display', 'off', 'Plot', false);
    assert_near(post.nuisances.median, 0.05, diff(post.nuisances.ci, 1, 2)');
    assert(post.reliable && all(post.nuisances.median < 0.1));
end

function a_narrow_mode_is_found_or_its_loss_is_reported()
    exact('narrow mode', false);
    model = model_from_text('out.record(0, exp(-1e8 * p[0] * p[0]) + 0.01 * rng.normal());', 'Outputs', 1, ...
                            'Lower', [-1, 0], 'Upper', [1, 0], 'Compile', 'generic');
    post = silent(model, 1, 'Sigma', 0.05, 'Realizations', Inf, 'Start', [0, 0], 'Budget', 3e5);
    assert(~post.reliable && has_note(post, 'lack a mode at'), post.summary);
end

function a_fit_finds_the_mode_and_says_what_the_prior_decided()
    for one = {[0, 2], 'determined'; [1, 0.02], 'from the prior'}'
        [given, centre, covariance] = straight_line(one{1});
        result = silent_fit(given{:});
        assert_near(result.x, centre, 1e-5);
        assert_near(diff(result.ci, 1, 2) ./ (2 * 1.96 * sqrt(diag(covariance))), 1, 0.1);
        assert_near(result.chi2, sum(((result.prediction - given{2}) / 0.5).^2), 1e-6);
        assert(isequal(result.status, {one{2}, 'determined'}) && result.reliable);
    end
    post = swarmfit.sample(result, 'Display', 'off', 'Plot', false);
    assert_near(post.shrinkage, 1 - diag(covariance)' ./ [0.02, 3].^2, [0.15, 1e-3]);
end

function a_comparisons_prior_favours_no_ratio()
    given = straight_line([1, 0.3]);
    given{2} = {given{2}, given{2} + 4};
    table = swarmfit.compare(given{:}, 'Group', {'x', 'y'}, 'Seed', 1, 'Display', 'off');
    assert(strcmp(table.verdict, 'a'));
    assert_near((table.ratio(1) - 1) * table.fits{1}.x(1), 4, 0.25);
end

function a_ratio_is_named_where_its_parts_are_open()
    randn('state', 2);
    t = (1:20)';
    post = silent(curve_model('p[0] / p[1] * t', t, [0.01, 0.01], [100, 100], 'Log10', true), 3 * t + randn(20, 1), ...
                  'Sigma', 1);
    assert(post.reliable && all(post.shrinkage < 0.4) && strcmp(post.combinations.names{1}, 'p1 / p2'), post.summary);
    assert_near(post.combinations.ci(1, :), t \ post.data + [-1.96, 1.96] / norm(t), 0.25 / norm(t));
end

function groups_have_a_ratio_and_a_delay_is_sampled()
    post = steady_posterior({steady_data(1), steady_data(2, 'g', 0.5)}, {'kCaOff', 'g'}, 'Group', {'wt', 'mutant'}, ...
                            'Separate', 'g');
    assert(post.reliable && isequal(post.ratios.names, {'mutant.g / wt.g'}) && post.ratios.ci(2) < 0.7);
    assert_near(post.ratios.median, 0.5, diff(post.ratios.ci));
    randn('state', 3);
    t = (0:60)';
    data = 2 * exp(-((t - 34) / 6).^2) + 0.05 * randn(61, 1);
    post = silent(curve_model('p[0] * exp(-pow((t - 30) / p[1], 2))', t, [0, 1], [9, 20]), data, 'Delay', 'fit');
    assert(post.reliable && isequal(post.nuisances.names, {'Delay', 'Dispersion'}));
    assert_near(post.nuisances.median, [4, 0.05], diff(post.nuisances.ci, 1, 2)');
end

function correlated_noise_widens_it()
    randn('state', 4);
    noise = filter(0.6, [1, -0.8], randn(300, 1));
    post = silent(curve_model('p[0]', 1:300, -9, 9), noise, 'Sigma', 1);
    % The mean of such noise scatters three times as much as that of independent values.
    assert_near(std(post.samples) * sqrt(300), 3, 1.2);
    assert(has_note(post, 'widened') && isnan(post.logEvidence));
end

function it_is_not_reliable_when_it_is_cut_short_or_cannot_fit()
    given = straight_line([0, 2]);
    post = silent(given{:}, 'MaxTime', 0);
    assert(~post.reliable && has_note(post, 'MaxTime') && isnan(post.logEvidence));
    given{2}(5) = 30;
    post = silent(given{:});
    assert(~post.reliable && has_note(post, 'Lack of fit'));
    % These runs scatter so widely that the budget cannot give their mean.
    model = model_from_text('out.record(0, p[0] + 100 * rng.normal());', 'Outputs', 1, 'Lower', [-9, 0], ...
                            'Upper', [9, 0], 'Compile', 'generic');
    post = silent(model, 1, 'Sigma', 0.01, 'Realizations', Inf, 'Budget', 1e5);
    assert(~post.reliable && has_note(post, 'Budget'), post.summary);
end

function wrong_priors_are_explained()
    model = line_model('Lower', [-Inf, 0], 'Upper', [Inf, 1]);
    cases = {'c', {'normal', 0, 1}, 'one of a, b'; 'a', {'uniform'}, 'improper'; 'b', {'normal', 9, 0.1}, 'no mass'
             'a', {'normal', 0, -1}, 'sd'; 'a', {'lognormal', 1, 0.5}, 'above 1'; 'a', {'cauchy', 0, 1}, 'cauchy'};
    for one = cases'
        prior = setfield(struct('a', {{'normal', 0, 1}}), one{1:2});
        assert_error(@() silent(model, 1:10, 'Prior', prior), 'input:value', one{3});
        assert_error(@() silent_fit(model, 1:10, 'Prior', prior), 'input:value', one{3});
    end
    given = straight_line([3, 0.2]);
    assert_warning(@() silent(given{:}), 'fit:priorConflict', 'Prior of a');
    assert_warning(@() silent_fit(given{:}), 'fit:priorConflict', 'Prior of a');
end

function it_is_predicted_from_exported_and_plotted()
    [given, centre, covariance] = straight_line([0, 2]);
    post = silent(given{:});
    [y, ~, spread] = swarmfit.predict(post, line_model('Time', 20), 'Seed', 1);
    deviation = sqrt([1, 20] * covariance * [1; 20]);
    assert_near([spread.low, y, spread.high], centre * [1; 20] + [-1.96, 0, 1.96] * deviation, 0.5 * deviation);
    assert_near(diff([post.band(1, :); post.dataBand(1, :)], 1, 2) ./ sqrt(covariance(1) + [0; 0.25]), 3.92, 0.35);
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    swarmfit.export(post, fullfile(folder, 'post.csv'));
    table = read_csv(fullfile(folder, 'post_samples.csv'));
    assert(isequal([table.a, table.b], post.samples) && numel(files_in(folder)) == 5);
    [handle, closing] = plotted(post); %#ok<ASGLU>
    assert(has_text(drawn_words(handle), 'shrinkage') && ~has_text(drawn_words(handle), 'unreliable'));
end

function a_killed_run_ends_with_the_same_bits()
    long_test();
    runs = {'steady_posterior(steady_data(1), {''kCaOff'', ''g''}, ''Budget'', 2e6, kept{:})'
            'steady_posterior(steady_data(1), {''g''}, ''Budget'', 2e4, kept{:})'
            ['swarmfit.sample(curve_model(''rng.exponential(p[0] * p[1]) > k'', 0:10, [0, 0], [10, 10]), ', ...
             'exp(-0.3 * (0:10)), ''Sigma'', 0.02, ''Seed'', 1, ''Display'', ''off'', ''Plot'', false, kept{:})']};
    for run = runs'
        code = ['outcome = rmfield(', run{1}, ', {''seconds'', ''summary''});'];
        kept = {}; %#ok<NASGU>
        eval(code);
        setting = 'kept = {''Checkpoint'', ''run'', ''CheckpointInterval'', 0}; ';
        [resumed, kills] = killed_until_done([setting, code], 1);
        assert(isequaln(resumed, outcome) && kills >= 1);
    end
end

function what_was_stored_still_opens()
    stored = load('tests/data/posterior_1.mat');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    assert(numel(swarmfit.export(stored.post, fullfile(folder, 'post.csv'))) == 5);
    assert_near(cell2mat(swarmfit.predict(stored.post)), cell2mat(stored.post.prediction), 0.005);
    % This run was stopped on its way to the posterior.
    file = fullfile(folder, 'run');
    copyfile('tests/data/checkpoints_2/sample_emulator', file);
    given = stored_fit_problem();
    post = silent(given{:}, 'Separate', 'g', 'Budget', 2e4, 'Checkpoint', file);
    assert(post.reliable);
    assert_near(post.ratios.ci, stored.post.ratios.ci, 0.02);
end
