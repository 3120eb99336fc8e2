function tests = test_beats()
    % The functions that return something are helpers. The trains are simulated, except where a name says measured.
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0, tests));
end

function a_simulated_train_gives_back_its_twitch()
    train = swarmfit.readtrace('matlab/examples/simulated_train.csv');
    [beat, se, each, info] = swarmfit.beats(train, 'Stimulus', 600, 'Window', [0, 400]);
    assert(isequal(beat(:, 1), (0:5:400)') && isequal(size(each), [81, 8]) && strcmp(info.polarity, 'down'));
    assert(isequal(info.times, 600 * (1:8)') && info.period == 600);
    assert_near(beat(:, 2), mean(each, 2), 1e-12);
    assert_near(se, std(each, 0, 2) / sqrt(8), 1e-12);

    % The file is this twitch times -500, with drift and noise of 1.
    model = swarmfit.filament('Calcium', swarmfit.readtrace('matlab/examples/simulated_calcium.csv'), ...
                              'Time', beat(:, 1));
    [force, force_se] = swarmfit.simulate(model, model.defaults, 'Repetitions', 8192, 'Seed', 1, 'Device', 'cpu');
    residual = beat(:, 2) - 500 * force';
    assert_near(residual - mean(residual), 0, 4.5 * hypot(1 / sqrt(8), 500 * force_se'));
end

function dark_frames_change_no_measure_and_are_listed()
    [t, starts, noise] = ten_beats();
    clean = 20 + twitches(t, starts, 1) + noise;
    [info, printed] = check_measures([t, clean], 1000);
    assert(isempty(printed) && numel(info.times) == 10 && info.leftOut == 0 && info.alternans == 0);
    assert(isequal(size(info.badStretches), [0, 2]) && isempty(info.badReasons) && isempty(info.leftOutReasons));
    for when = [3420, 3790, 4190]
        [info, printed] = check_measures([t, clean .* (t ~= when)], 1000);
        assert(isequal(info.badStretches, [when, when]) && isequal(info.badReasons, {'outlier'}));
        assert(numel(info.times) == 10 && has_text(printed, sprintf('frames, at %d ms', when)));
    end
    spoiled = [t, clean .* (t < 3420 | t > 3440)];
    info = check_measures(spoiled, 1000);
    assert(isequal(info.badStretches, [3420, 3440]) && info.leftOut == 1 && isequal(info.leftOutReasons, {'gap'}));
    assert_near(info.leftOutTimes, 3345, 5);
    assert_warning(@() swarmfit.beats(spoiled), 'beats:leftOut', '9 of 10 beats');
end

function lost_tracking_changes_no_measure_and_is_listed()
    rand('state', 1);
    randn('state', 1);
    t = (0:4:200000)';
    clean = 1.8 - 0.1 * twitches(t, 300:2000:199000, 1) + 0.001 * randn(size(t));
    [~, printed] = check_measures([t, clean], 2000);
    assert(isempty(printed));
    lost = clean;
    lost(t > 196000) = 0.6 + 1.4 * rand(1000, 1);
    flickering = clean + 0.08 * (t > 100000 & t < 106000 & mod(t, 160) < 80);
    for spoiled = {lost, [196000, 200000]; flickering, [100000, 106000]}'
        [info, printed] = check_measures([t, spoiled{1}], 2000);
        assert_near(info.badStretches(strcmp(info.badReasons, 'erratic'), :), spoiled{2}, 100);
        assert(numel(info.times) >= 95 && has_text(printed, 'lost tracking'));
    end
end

function alternans_keeps_its_beats_and_is_reported()
    [t, starts, noise] = ten_beats();
    for small = [0.3, 0.4]
        heights = repmat([1; small], 5, 1);
        train = [t, twitches(t, starts, heights) + noise];
        info = check_measures(train, 1000);
        assert_near([info.amplitudes; info.alternans], [heights; 1 - small], 0.02);
        assert_warning(@() swarmfit.beats(train), 'beats:alternans', '10 of the 10 beats');
    end
end

function missed_and_extra_beats_are_listed()
    [t, starts, noise] = ten_beats();
    train = [t, twitches(t, [starts([1:2, 4:10]), 6600], 1) + noise];
    for options = {{}, {'Stimulus', starts}}
        info = check_measures(train, 1000, options{1}{:});
        assert(isequal(info.leftOutReasons(1:3), {'missed'; 'overlapped'; 'extra'}) && numel(info.times) >= 7);
        assert_near(info.leftOutTimes(1:3), [2300; 6300; 6600], 60);
    end
end

function noise_alone_is_not_measured()
    randn('state', 1);
    t = (-10:239)' * 4;
    for k = 1:100
        noise = [t, 0.25 + 0.004 * randn(size(t))];
        assert_error(@() swarmfit.metrics(noise, 'Stimulus', 0), 'trace:unmeasurable', ...
                     'No twitch stands clear of the noise');
    end
    assert_error(@() swarmfit.beats(noise), 'trace:unmeasurable', 'No beat stands clear of the noise');
    assert_error(@() swarmfit.beats(noise, 'Stimulus', 100), 'trace:unmeasurable', 'No beat stands clear');
end

function a_column_that_cannot_be_measured_spares_the_others()
    randn('state', 1);
    t = (0:4:1000)';
    twitch = 1 + twitches(t, 100, 1);
    columns = [t, twitch, randn(size(t)), twitch .* (t ~= 400), min(twitch, 1.7)];
    printed = evalc('found = swarmfit.metrics(columns);');
    assert(isequal(isnan(found.rt50), [false, true, false, true]) && isequaln(found.leftOut, [0, NaN, 1, NaN]));
    assert_near(found.rt50(3), found.rt50(1), 0.1);
    assert(has_text(printed, 'In column 4: Bad samples') && has_text(printed, 'Other columns with this warning: 5.'));
    assert_warning(@() swarmfit.metrics(columns), 'metrics:unmeasurable', 'In column 3: No twitch');
end

function metrics_measures_each_column_of_twitches_or_curves()
    t = (0:0.5:900)';
    shape = (t / 50).^2 .* exp(2 - t / 50) / 4;
    found = swarmfit.metrics([t, 1 + 2 * shape, -shape], 'Stimulus', 0);
    relaxed = @(left) fzero(@(t) (t / 50)^2 * exp(2 - t / 50) / 4 - left, [100, 900]) - 100;
    assert_near([found.peak; found.amplitude], [3, -1; 2, 1], 0.005);
    assert_near([found.timeToPeak; found.rt50; found.rt90], [100; relaxed(0.5); relaxed(0.1)] * [1, 1], 1);
    assert_warning(@() swarmfit.metrics([t(1:500), shape(1:500)]), 'metrics:incomplete', 'rt90');

    pCa = (7:-0.25:4.5)';
    curves = swarmfit.metrics([pCa, 1 ./ (1 + 10.^([2, 4] .* (pCa - [5.6, 5.9])))], 'Baseline', 0);
    assert_near([curves.pCa50; curves.hill; curves.maximum], [5.6, 5.9; 2, 4; 1, 1], 1e-6);
    pooled = repmat(pCa, 30, 1);
    forces = 1 ./ (1 + 10.^(3 * (pooled - 5.8)));
    forces(end) = 0;
    printed = evalc('curve = swarmfit.metrics([pooled, forces]);');
    assert(curve.leftOut == 1 && has_text(printed, 'left out, at pCa 4.5'));
    assert_near([curve.pCa50, curve.hill], [5.8, 3], 1e-6);
end

function bad_input_names_its_argument()
    train = [(0:999)', sin((0:999)' / 20).^8];
    cases = {@() swarmfit.beats(), 'input:count', 'trace'
             @() swarmfit.beats(train'), 'input:shape', '2x1000'
             @() swarmfit.beats(zeros(0, 2)), 'input:shape', 'at least 8'
             @() swarmfit.beats(flipud(train)), 'input:time', 'Time 2 of trace'
             @() swarmfit.beats([train; 1000, Inf]), 'input:value', 'row 1001'
             @() swarmfit.beats(train, 'Window', 5), 'input:shape', 'Window'
             @() swarmfit.beats(train, 'Polarity', 'left'), 'input:value', 'down'
             @() swarmfit.beats(train, 'Threshold', -1), 'input:value', 'Threshold'
             @() swarmfit.beats(train, 'Stimuli', 1), 'option:unknown', 'Stimulus'
             @() swarmfit.metrics('trace'), 'input:class', 'trace'
             @() swarmfit.metrics(zeros(0, 2)), 'input:shape', 'trace'
             @() swarmfit.metrics([train, train(:, 2)]), 'input:value', 'In column 2'
             @() swarmfit.metrics(train, 'Maximum', 1), 'input:value', 'no effect'
             @() swarmfit.metrics(train, 'Protocol', 'pca'), 'input:value', 'pCa'};
    for k = 1:size(cases, 1)
        assert_error(cases{k, :});
    end
end

function measured_trains_are_averaged()
    % Columns: the file, its option, the way it points, its rate in Hz, its whole beats and its height.
    trains = {'new_A1_tsv.tsv', {'TimeUnit', 0.01}, 'down', 1.25, 11, 98000
              'new_A6_tsv.tsv', {'TimeUnit', 0.01}, 'down', 1.73, 16, 8200
              'pillar1_pillar_force_abs.txt', {'SampleRate', 30}, 'up', 1.24, 5, 1.63};
    for k = 1:size(trains, 1)
        train = swarmfit.readtrace(measured(trains{k, 1}), trains{k, 2}{:}); %#ok<NASGU>
        printed = evalc('[beat, se, each, info] = swarmfit.beats(train); found = swarmfit.metrics(beat);');
        assert(isempty(printed), printed);
        assert(strcmp(info.polarity, trains{k, 3}) && size(each, 2) == trains{k, 5}, trains{k, 1});
        assert_near([1000 / info.period, found.amplitude] ./ [trains{k, [4, 6]}], 1, 0.05);
        assert_near(se, 0, 0.05 * found.amplitude);
        % The single beats of the noisiest train are rough, but nearly all stand clear of the noise.
        evalc('singles = swarmfit.metrics([beat(:, 1), each]);');
        assert(mean(abs(singles.amplitude / found.amplitude - 1) < 0.25) > 0.8, trains{k, 1});
    end
end

function a_measured_mean_beat_agrees_with_plain_averaging()
    beat = swarmfit.beats(swarmfit.readtrace(measured('new_A1_tsv.tsv'), 'TimeUnit', 0.01), 'Window', [-200, 600]);
    problem = tissue_problem();
    % Plain averaging starts 15 samples before the first one past the half rise, so half a sample late.
    found = interp1(beat(:, 1), beat(:, 2), (-145:10:545)');
    assert_near((found - min(found)) / (max(found) - min(found)), problem.data, 0.03);
end

function measured_calcium_and_force_have_their_stated_measures()
    calcium = swarmfit.readtrace(measured('nd_ca.csv'), 'TimeUnit', 's');
    found = swarmfit.metrics(calcium, 'Stimulus', 0, 'Baseline', 0.227);
    assert_near([found.peak, found.timeToPeak, found.rt50], [0.526, 67, 225], [0.001, 1, 2]);
    mouse = load(measured('fitted_mouse_LV_1.mat'));
    found = swarmfit.metrics([mouse.pCa(:), mouse.data_relf(:, 1)], 'Baseline', 0, 'Maximum', 1);
    assert_near([found.pCa50, found.hill], [5.81, 3.2], [0.01, 0.1]);
end

function file = measured(name)
    if isempty(getenv('SWARMFIT_DATA'))
        skip_test('SWARMFIT_DATA is not set');
    end
    file = fullfile(getenv('SWARMFIT_DATA'), 'twitch', name);
end

function clipped_peaks_are_noticed_after_a_drift_was_subtracted()
    [t, starts, noise] = ten_beats();
    train = [t, min(twitches(t, starts, 1) + noise, 0.85) - 0.05 * t / t(end)]; %#ok<NASGU>
    printed = evalc('try, swarmfit.beats(train); catch failure, disp(failure.message); end');
    assert(has_text(printed, 'a frozen value at'), printed);
end

function [t, starts, noise] = ten_beats()
    randn('state', 1);
    t = (0:10:10500)';
    starts = 300:1000:9500;
    noise = 0.01 * randn(size(t));
end

function values = twitches(t, starts, heights)
    % Each peaks 120 ms after its start. HEIGHTS has one for each twitch, or one for all.
    values = zeros(size(t));
    for k = 1:numel(starts)
        age = max(t - starts(k), 0) / 60;
        values = values + heights(min(k, end)) * age.^2 .* exp(2 - age) / 4;
    end
end

function [info, printed] = check_measures(train, period, varargin) %#ok<INUSL>
    % Fails unless the mean beat has the time to peak, RT50 and RT90 of a clean train, to within 5%.
    printed = evalc('[beat, ~, ~, info] = swarmfit.beats(train, varargin{:}); found = swarmfit.metrics(beat);');
    assert_near([found.timeToPeak, found.rt50, found.rt90, info.period] ./ [114, 127, 280, period], 1, 0.05);
end
