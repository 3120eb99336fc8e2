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

function options_settle_dates_rows_and_totals()
    text = 'Date,01/03/2024,02/03/2024\nA,1,2\nB,3,4\nTotal,4,6\n';
    [trace, info] = read_text(text, 'Layout', 'rows', 'DateOrder', 'dmy', 'KeepTotals', true);
    assert(isequal(trace, [0, 1, 3, 4; 864e5, 2, 4, 6]) && strcmp(info.start, '01/03/2024'));
    assert(isequal(size(info.labels), [2, 0]) && isempty(info.labelNames));
end

function each_laboratory_layout_is_read_by_default()
    warning('off', 'swarmfit:trace:calibration', 'local');
    read = @(name, varargin) swarmfit.readtrace(fullfile('tests', 'data', 'recordings', name), varargin{:});
    assert(isequal(read('wavelengths.csv'), [0, 1000, 500; 10, 1500, 400; 20, 1200, 450]));
    assert(isequal(read('mixed_commas.xlsx'), [0, 0.25; 10, 1.5; 20, 12]));
    assert(isequal(read('days.csv'), [864e5 * (1:4)', [3; 8; 26; 76]]));
    assert(isequal(read('calc_book.ods', 'TimeUnit', 'ms'), (0:4)' * [10, 1]));
    assert(isequal(read('pacer_marks.txt', 'Column', 'Mark Time'), [100; 1100; 2100]));
    assert(isequal(size(read('old_book.xls')), [20, 2]) && isequal(size(read('one_beat_per_row.xlsx')), [105, 4]));
    stamped = read('stamped.csv');
    assert(isequal(stamped(1:3, 1), [0; 20; 40]));
    [~, info] = read('two_title_rows.xlsx');
    assert(isequal(info.names([2, 5]), {'Cell A Ratio', 'Cell B Signal'}));
    assert_warning(@() read('totals.csv'), 'trace:leftOut', 'line 8');
    assert_error(@() read('camera_14hz.csv'), 'trace:timeUnit', 'TimeUnit');
end

function labels_come_with_each_row_or_with_a_warning()
    warning('error', 'swarmfit:trace:leftOut', 'local');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'curves.csv');
    write_text(file, sprintf('genotype,curve,pCa,force\nwt,1,9,0\nwt,1,5,1\nko,2,9,0.1\n'));
    [curves, info] = swarmfit.readtrace(file);
    assert(isequal(curves, [9, 0; 5, 1; 9, 0.1]) && isequal(info.labelNames, {'genotype', 'curve'}));
    assert(isequal(info.labels, {'wt', '1'; 'wt', '1'; 'ko', '2'}));
    assert_warning(@() swarmfit.readtrace(file), 'trace:leftOut', 'info.labels');
end

function numbered_animals_in_rows_are_not_taken_for_times()
    text = 'Mouse,Day 0,Day 7,Day 14\n1,20,21,23\n2,21,22,22\n3,22,23,25\n';
    assert(isequal(read_text(text), [864e5 * [0; 7; 14], [20, 21, 22; 21, 22, 23; 23, 22, 25]]));
    assert_error(@() read_text('Cell,Genotype,0 min,30 min,1 h,2 h\n1,wt,1,2,3,4\n2,ko,2,3,4,5\n', 'TimeUnit', ...
                               'min'), 'trace:format', 'mix the units');
    assert_error(@() read_text('Date,y\n24.03.05,1\n24.03.06,2\n'), 'trace:format', 'DateOrder');
end

function calcium_and_its_error_bar_keep_one_unit()
    assert_near(read_text('t (ms),CaT (nM),n,SD (nM)\n0,100,5,10\n1,900,5,50\n'), ...
                [0, 0.1, 5, 0.01; 1, 0.9, 5, 0.05], 1e-15);
    assert_warning(@() read_text('t (ms),Ca (10^-7 M)\n0,1\n1,9\n'), 'trace:calciumLevel', 'left as written');
end

function bad_input_names_its_argument()
    text = '0,1\n1,2\n';
    cases = {@() read_text(text, 'TimeUnit', 'months'), 'input:value', 'days'
             @() read_text(text, 'Layout', 'across'), 'input:value', 'rows'
             @() read_text(text, 'DateOrder', 'ydm'), 'input:value', 'dmy'
             @() read_text(text, 'SampleRate', 0), 'input:value', 'SampleRate'
             @() read_text(text, 'SampleRate', 9, 'TimeUnit', 's'), 'input:value', 'not both'
             @() read_text(text, 'CalciumUnit', 'mol'), 'input:value', 'nM'
             @() read_text(text, 'Calibration', struct('Rmin', 1, 'Rmax', 3)), 'input:value', 'no Kd'
             @() read_text(text, 'Calibration', [1, 2]), 'input:shape', 'Calibration'};
    for k = 1:size(cases, 1)
        assert_error(cases{k, :});
    end
end

function measured_files_are_read_whole_once_their_unit_is_given()
    warning('error', 'swarmfit:trace:leftOut', 'local');
    % Columns: the file, its option, its rows and its last time in ms.
    files = {'nd_ca.csv', {'TimeUnit', 's'}, 1001, 1000
             'new_A1_tsv.tsv', {'TimeUnit', 0.01}, 1000, 9990
             'pillar1_pillar_force_abs.txt', {'SampleRate', 30}, 150, 149000 / 30};
    for k = 1:size(files, 1)
        trace = swarmfit.readtrace(measured(files{k, 1}), files{k, 2}{:});
        assert_near([size(trace), trace(end, 1)], [files{k, 3}, 2, files{k, 4}], 1e-9);
    end
    assert_error(@() swarmfit.readtrace(measured('nd_ca.csv')), 'trace:timeUnit', 'TimeUnit');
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
