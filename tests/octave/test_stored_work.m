function tests = test_stored_work()
    % Nothing that a user has stored is lost, and nothing that was fitted is dropped. All data are simulated.
    tests = localfunctions();
end

function a_checkpoint_is_tied_to_all_of_its_model()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    [file, source, header] = deal(fullfile(folder, 'run'), fullfile(folder, 'line.cu'), fullfile(folder, 'limit.h'));
    body = sprintf(['#include "limit.h"\n__device__ void model(const real* p, Input, Rng&, Output& out) {' ...
                    'for (int k = 0; k < out.size(); k++) out.record(k, min(p[0], LIMIT) + p[1] * k); }']);
    write_text(source, body);
    write_text(header, '#define LIMIT 99');
    model_of = @(varargin) swarmfit.model(source, 'Parameters', {'a', 'b'}, 'Outputs', 10, 'Lower', [-9, -9], ...
                                          'Upper', [9, 9], 'Compile', 'generic', varargin{:});
    fit = @(model) line_fit(model, 1:10, 'Checkpoint', file);
    model = model_of();
    first = fit(model);
    stored = fileread(file);
    % None of these changes a cost, so evaluating points again could not tell.
    changes = {'define', {'UNUSED', '1'}, 'Define'; 'input', [0, 1], 'Input'; 'data', {3}, 'Data'
               'maxEvents', 1e6, 'MaxEvents'; 'precision', 'single', 'Precision'; 'names', {'b', 'a'}, 'names'};
    for change = changes'
        assert_error(@() fit(setfield(model, change{1:2})), 'checkpoint:mismatch', change{3});
    end
    write_text(header, '#define LIMIT 98');
    assert_error(@() fit(model_of()), 'checkpoint:mismatch', 'source');
    assert(strcmp(fileread(file), stored));
    model.compile = 'hybrid';
    assert(isequal(getfield(fit(model), 'x'), first.x)); %#ok<GFLD>

    delete(file);
    model = small_filament();
    fit = @(model) silent_fit(model, ones(31, 1), 'Fixed', model.defaults, 'Checkpoint', file, 'Repetitions', 8);
    fit(model);
    assert_error(@() fit(setfield(model, 'maxEvents', 1e6)), 'checkpoint:mismatch', 'filament');
    model.calcium(end, 2) = 1;
    assert_error(@() fit(model), 'checkpoint:mismatch', 'filament');
end

function a_checkpoint_is_tied_to_the_code_of_the_users_functions()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    write = @(name, varargin) write_text(fullfile(folder, [name '.m']), sprintf('%s\n', varargin{:}));
    write('outer_cost', 'function c = outer_cost(x)', 'c = sum(inner_cost(x).^2);', 'end');
    write('inner_cost', 'function y = inner_cost(x)', 'y = min(x, 1e9);', 'end');
    addpath(folder);
    unlisted = onCleanup(@() rmpath(folder));
    captured = @outer_cost;
    runs = {@(file) swarmfit.minimize(@outer_cost, [-5, -5], 5, quiet('Checkpoint', file, 'MaxEvaluations', 50))
            @(file) swarmfit.minimize(@(x) captured(x), [-5, -5], 5, quiet('Checkpoint', file, 'MaxEvaluations', 50))
            @(file) quick_fit(ones(31, 1), struct('checkpoint', file), 'Cost', @(y, data) outer_cost(y - data))};
    for k = 1:numel(runs)
        run = @() runs{k}(fullfile(folder, sprintf('run%d', k)));
        write('inner_cost', 'function y = inner_cost(x)', 'y = min(x, 1e9);', 'end');
        run();
        write('inner_cost', 'function y = inner_cost(x)', '  % A comment.', '  y = min(x,1e9);', 'end');
        run();
        write('inner_cost', 'function y = inner_cost(x)', 'y = min(x, 1e8);', 'end');
        assert_error(run, 'checkpoint:mismatch', 'code of');
    end
    clear unlisted;
end

function a_first_version_checkpoint_of_an_own_model_hands_over_its_points()
    % It was in single precision, then the default, and does not say which source it had.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'run');
    t = (0:2:100)';
    fit = @(shape, varargin) silent_fit(curve_model(shape, t, [0, 0], [10, 1]), 2 * exp(-0.05 * t), ...
                                        'Checkpoint', file, 'Device', 'cpu', varargin{:});
    copyfile('tests/data/checkpoints_1/fit_own_model', file);
    result = fit('p[0] * exp(-p[1] * t)');
    assert(result.history(1) < 1e-3);
    assert_near(result.x, [2, 0.05], 1e-4);
    copyfile('tests/data/checkpoints_1/fit_own_model', file);
    assert_near(getfield(fit('p[0] * exp(-2 * p[1] * t)'), 'x'), [2, 0.025], 1e-4); %#ok<GFLD>
end

function an_export_replaces_only_its_own_tables()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    [result, file] = deal(mutant_fit(), fullfile(folder, 'cell1.csv'));
    theirs = {'cell1.csv', 'time,force\n0,1\n'; 'cell1_curves.csv', 'x'; 'cell1_summary.csv', 'name,value\nmass,3\n'
              'cell1_sets.csv', 'source,cost,unit\nshop,3,g\n'};
    for one = theirs'
        [other, text] = deal(fullfile(folder, one{1}), sprintf(one{2}));
        write_text(other, text);
        assert_error(@() swarmfit.export(result, file), 'file:exists', one{1});
        assert(strcmp(fileread(other), text) && isequal(files_in(folder), one(1)));
        delete(other);
    end
    write_text(file, 'mine');
    swarmfit.export(result, file, 'Overwrite', true);
    swarmfit.export(steady_comparison(result.data, {'g'}), file);
    swarmfit.export(result, file);
    assert(strncmp(fileread(file), 'name,value,ci_low', 17) && numel(files_in(folder)) == 5);
    assert_error(@() swarmfit.savegru(getfield(load('tests/data/gru_1.mat'), 'values'), file), 'file:exists', 'cell1');
end

function a_full_disk_leaves_the_earlier_export_whole_and_does_not_end_a_fit()
    need_program('prlimit');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    files = swarmfit.export(steady_fit(steady_data(1), {'g'}), fullfile(folder, 'fit.csv'));
    before = cellfun(@fileread, files, 'UniformOutput', false);
    code = {sprintf('assert_error(@() swarmfit.export(mutant_fit(), ''%s''), ''file:access'', ''_curves'');', files{1})
            'result = mutant_fit(''Log'', ''log.txt''); [~, identifier] = lastwarn();'
            'assert(strcmp(identifier, ''swarmfit:fit:logNotWritten'') && isequal(result.x, mutant_fit().x));'};
    run_octave(strjoin(code, newline()), 'env --ignore-signal=XFSZ prlimit --fsize=2000');
    assert(isequal(cellfun(@fileread, files, 'UniformOutput', false), before) && numel(files_in(folder)) == 5);
end

function a_log_is_appended_only_to_a_log()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'cell1.csv');
    write_text(file, 'time,force');
    assert_error(@() quick_fit(ones(31, 1), 'Log', file), 'file:exists', 'untouched');
    assert(strcmp(fileread(file), 'time,force'));
    write_text(file, '');
    quick_fit(ones(31, 1), 'Log', file);
    once = fileread(file);
    quick_fit(ones(31, 1), 'Log', file);
    assert(~isempty(once) && strcmp(fileread(file), [once, once]));
    assert_warning(@() quick_fit(ones(31, 1), 'Log', fullfile(folder, 'absent', 'log')), 'fit:logNotWritten', ...
                   'goes on');
end

function no_fitted_parameter_is_dropped_in_silence()
    t = (0:9)';
    [full, partial] = deal(line_model(), line_model('Parameters', {'a', 'B'}, 'Defaults', [0, 0]));
    result = line_fit(full, 1 + 2 * t);
    assert_error(@() swarmfit.predict(result, partial), 'predict:dropped', 'without b.');
    assert_error(@() swarmfit.predict(result, partial, 'Ignore', 'a'), 'predict:dropped', 'without b.');
    assert_error(@() swarmfit.predict(result, partial, 'Ignore', 3), 'input:class', 'Ignore');
    for ignored = {true, 'b', {'a', 'b'}}
        assert_near(swarmfit.predict(result, partial, 'Ignore', ignored{1}), ones(10, 1), 1e-3);
    end
    grouped = line_fit(full, {1 + 2 * t, 1 + t}, 'Group', {'x', 'y'}, 'Separate', 'b');
    assert_error(@() swarmfit.predict(grouped, partial, 'Group', 'x'), 'predict:dropped', 'without b.');
    assert_near(swarmfit.predict(grouped, line_model('Time', 20), 'Group', 'y'), 21, 1e-2);

    joint = @() line_fit({full, partial}, {1 + 2 * t, 1 + t});
    assert_warning(joint, 'fit:notShared', 'experiment 1 has no B; the model of experiment 2 has no b.');
    warning('off', 'swarmfit:fit:notShared', 'local');
    result = joint();
    assert(has_note(result, 'has no B'));
    assert_near(cell2mat(swarmfit.predict(result)), [1 + 2 * t, 1 + t], 1e-2);
end
