function tests = test_export()
    tests = localfunctions();
end

function a_fits_tables_read_back_to_the_same_bits()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    result = mutant_fit('Profile', 'kCaOff', 'sigma', {0.005, 0.001 * (1:13)}, 'Seed', intmax('uint64'));
    files = swarmfit.export(result, fullfile(folder, 'a "b" %s.csv'));
    endings = {'', '_curves', '_sets', '_profiles', '_summary'};
    assert(isequal(files, fullfile(folder, strcat('a "b" %s', endings, '.csv'))));

    table = read_csv(files{1});
    assert(isequal(table.name', result.names) && isequal(table.status', result.status));
    assert(isequal([table.value, table.ci_low, table.ci_high], [result.x', result.ci]));
    assert(isequal([table.profile_low(2), table.profile_high(2)], result.profiles{1}.ci));

    table = read_csv(files{2});
    [data, y, band] = deal(vertcat(result.data{:}), vertcat(result.prediction{:}), vertcat(result.band{:}));
    assert(isequal([table.pCa, table.data, table.prediction, table.band_low, table.band_high, table.residual], ...
                   [vertcat(result.time{:}), data, y, y - band, y + band, data - y]));
    assert(isequal(table.sigma', [repmat(0.005, 1, 13), 0.001 * (1:13)]) && all(isnan(table.time_ms)));
    assert(isequal(table.group(13:14), {'wt'; 'mutant'}) && isequal(table.experiment(13:14), [1; 2]));

    [~, cells] = read_csv(files{3});
    assert(isequal(cells(1, 3:end), result.names));
    assert(isequal(str2double(cells(2:end, 2:end)), [result.goodCost, result.goodX]));
    table = read_csv(files{4});
    assert(isequal([table.value, table.chi2_rise], [result.profiles{1}.values, result.profiles{1}.chi2]));
    table = read_csv(files{5});
    value_of = @(name) table.value{strcmp(table.name, name)};
    assert(str2double(value_of('chi2')) == result.chi2 && strcmp(value_of('seed'), '18446744073709551615'));
end

function channels_gaps_and_each_form_of_sigma_reach_the_curves()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'curves.csv');
    model = line_model('Channels', 2, 'Time', [0, 1, 5]);
    data = [1, 2; NaN, 6; 11, 22];
    forms = {[], 2, [2, 3], [1, 4; 2, 5; 3, 6], diag((1:6).^2) + 0.1 - 0.1 * eye(6)
             NaN(1, 6), [2, 2, 2, 2, 2, 2], [2, 2, 2, 3, 3, 3], 1:6, 1:6};
    for form = forms
        swarmfit.export(line_fit(model, data, 'Fixed', [1, 2], 'Sigma', form{1}), file, 'table', 'Curves');
        table = read_csv(file);
        assert(isequaln(round(1e9 * table.sigma') / 1e9, form{2}));
    end
    assert(isequaln([table.channel, table.time_ms, table.data], [1, 1, 1, 2, 2, 2; 0, 1, 5, 0, 1, 5; data(:)']'));
    assert(numel(dir(fullfile(folder, '*.csv'))) == 1);
end

function bootstrap_samples_follow_the_good_sets_and_no_old_profile_stays()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'fit.csv');
    swarmfit.export(mutant_fit('Profile', true), file);
    result = bootstrap_fit();
    files = swarmfit.export(result, file);
    [parameters, sets, profiles] = deal(read_csv(files{1}), read_csv(files{3}), read_csv(files{4}));
    assert(isequal([parameters.bootstrap_low, parameters.bootstrap_high], result.bootstrap.ci));
    assert(isequal(sets.g(strcmp(sets.source, 'bootstrap')), result.bootstrap.x(:, 6)) && isempty(profiles.value));
end

function names_are_quoted_and_never_become_formulas()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    tau = native2unicode(uint8([207, 132]), 'UTF-8');
    plain = {'a,b', 'say "so"', sprintf('two\nlines'), '50%d \n', 'x;y', tau};
    formulas = {'=1+1', '+a', '-b', '@SUM(1,2)', ' =c', sprintf('\t=d')};
    model = line_model('Parameters', [plain, formulas], 'Lower', -ones(1, 12), 'Upper', ones(1, 12));
    files = swarmfit.export(line_fit(model, ones(10, 1), 'Fixed', -ones(1, 12)), fullfile(folder, 'fit.csv'));
    expected = [plain, cellfun(@(name) ['''' name], formulas, 'UniformOutput', false)];
    [~, cells] = read_csv(files{1});
    assert(isequal(cells(2:end, 1)', expected) && all(strcmp(cells(2:end, 2), '-1')));
    assert(isequal(double(cells{1}), [239, 187, 191, double('name')]));
    [~, cells] = read_csv(files{3});
    assert(isequal(cells(1, 3:end), expected));
end

function a_comparison_has_a_row_for_each_candidate_and_later_group()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    found = steady_comparison({steady_data(1), steady_data(2, 'g', 0.5), steady_data(3)}, {'kCaOff', 'g'});
    files = swarmfit.export(found, fullfile(folder, 'compared.csv'));
    table = read_csv(files{1});
    assert(isequal(table.name, found.names([1; 1; 2; 2])) && isequal(table.group(1:2), {'mutant'; 'rescue'}));
    assert(isequal([table.gain(2), table.ratio(2), table.ci_low(2), table.ci_high(2)], ...
                   [found.gain(1), found.ratio(1, 2), found.ci(1, 3:4)]));
    table = read_csv(files{2});
    assert(isequal(table.value(1:2), {found.verdict; found.message}));
end

function a_failed_fit_has_empty_cells_and_its_message()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    warning('off', 'swarmfit:fit:noFiniteCost', 'local');
    result = quick_fit(ones(31, 1), 'Cost', @(y, d) NaN);
    files = swarmfit.export(result, fullfile(folder, 'fit.csv'));
    [~, cells] = read_csv(files{1});
    assert(isempty(cells{7, 2}) && has_text(fileread(files{5}), result.message));
end

function errors_name_the_argument_or_the_file()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    result = steady_fit(steady_data(1), {'g'});
    file = fullfile(folder, 'fit.csv');
    mkdir(fullfile(folder, 'fit_sets.csv'));
    cases = {{result}, 'input:count', 'file is missing'
             {'fit', file}, 'input:class', 'result'
             {result, 5}, 'input:class', 'file'
             {result, fullfile(folder, 'fit.mat')}, 'input:value', 'fit.mat'
             {result, fullfile(folder, 'absent', 'fit.csv')}, 'file:access', 'absent'
             {result, file}, 'file:access', 'fit_sets.csv'
             {result, file, 'Table', 'candidates'}, 'input:value', '''curves'''
             {result, file, 'Tables', 'sets'}, 'option:unknown', '''Table''?'};
    for k = 1:size(cases, 1)
        assert_error(@() swarmfit.export(cases{k, 1}{:}), cases{k, 2:3});
    end
end
