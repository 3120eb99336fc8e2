function tests = test_recordings()
    % The functions that return something are helpers.
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0, tests));
end

function readtrace_forwards_each_option()
    text = 'Cell 3\n\nR;Zeit (s);Kraft\n1;0;1,5\n2;0,002;2,5\n';
    [trace, info] = read_text(text, 'Column', {'Kraft', 1}, 'Sweep', 1);
    assert(isequal(trace, [0, 1.5, 1; 2, 2.5, 2]) && isequal(info.names, {'Zeit (s)', 'Kraft', 'R'}));
    assert(info.sweeps == 1 && info.timeUnit == 1000);
    for dye = {struct('rmin', 0.5, 'Rmax', 3, 'Kd', 0.2, 'Beta', 5), [0.5, 3, 0.2, 5], [0.5; 3; 1]}
        assert_near(read_text(text, 'Column', 'R', 'Calibration', dye{1}), [0, 0.25; 2, 1.5], 1e-15);
    end
    assert(isequal(read_text(text, 'TimeColumn', 'R', 'TimeUnit', 'ms', 'Column', 3), [1, 1.5; 2, 2.5]));
    assert(isequal(read_text('100,5\n900\n', 'SampleRate', 50, 'Decimal', ',', 'CalciumUnit', 'nM'), ...
                   [0, 0.1005; 20, 0.9]));
    assert_warning(@() read_text('t (ms),Ca\n0,100\n1,900\n'), 'trace:calciumLevel', 'nM');
end

function a_workbook_from_another_writer_is_read()
    file = 'tests/data/simulated.xlsx';
    assert(isequaln(swarmfit.readtrace(file, 'Sheet', 'Twitch'), [0, 0.1, 2; 9, 0.9, NaN; 20, 0.35, 4.5]));
    assert(isequal(swarmfit.readtrace(file, 'Sheet', 3), [59500, 1; 60000, 2; 60250, 3]));
    assert_warning(@() swarmfit.readtrace(file), 'trace:sheet', '''Twitch'' was read');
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
end

function bad_input_names_its_argument()
    train = [(0:999)', sin((0:999)' / 20).^8];
    text = '0,1\n1,2\n';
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
             @() swarmfit.metrics(train, 'Protocol', 'pca'), 'input:value', 'pCa'
             @() read_text(text, 'SampleRate', 0), 'input:value', 'SampleRate'
             @() read_text(text, 'SampleRate', 9, 'TimeUnit', 's'), 'input:value', 'not both'
             @() read_text(text, 'CalciumUnit', 'mol'), 'input:value', 'nM'
             @() read_text(text, 'Calibration', struct('Rmin', 1, 'Rmax', 3)), 'input:value', 'no Kd'
             @() read_text(text, 'Calibration', [1, 2]), 'input:shape', 'Calibration'};
    for k = 1:size(cases, 1)
        assert_error(cases{k, :});
    end
end

function measured_trains_are_averaged()
    warning('error', 'swarmfit:beats:polarity', 'local');
    warning('error', 'swarmfit:beats:unlike', 'local');
    % Columns: the file, its option, the way it points, its rate in Hz, its whole beats and its height.
    trains = {'new_A1_tsv.tsv', {'TimeUnit', 0.01}, 'down', 1.25, 11, 98000
              'new_A6_tsv.tsv', {'TimeUnit', 0.01}, 'down', 1.73, 16, 8200
              'pillar1_pillar_force_abs.txt', {'SampleRate', 30}, 'up', 1.24, 5, 1.63};
    for k = 1:size(trains, 1)
        [beat, se, each, info] = swarmfit.beats(swarmfit.readtrace(measured(trains{k, 1}), trains{k, 2}{:}));
        found = swarmfit.metrics(beat);
        assert(strcmp(info.polarity, trains{k, 3}) && size(each, 2) == trains{k, 5}, trains{k, 1});
        assert_near([1000 / info.period, found.amplitude] ./ [trains{k, [4, 6]}], 1, 0.05);
        assert_near(se, 0, 0.05 * found.amplitude);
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
    warning('off', 'swarmfit:trace:timeUnit', 'local');
    found = swarmfit.metrics(swarmfit.readtrace(measured('nd_ca.csv')), 'Stimulus', 0, 'Baseline', 0.227);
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

function [trace, info] = read_text(text, varargin)
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'recording.txt');
    write_text(file, sprintf(text));
    [trace, info] = swarmfit.readtrace(file, varargin{:});
end
