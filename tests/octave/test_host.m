function tests = test_host()
    tests = localfunctions();
end

function a_call_after_clear_or_release_gives_the_same_answer(device)
    call = sprintf('swarmfit.simulate(m, m.defaults, ''Seed'', 1, ''Device'', ''%s'')', device);
    again = sprintf('assert(isequal(%s, y));\n', call);
    run_octave([sprintf('m = small_filament(); y = %s;\n', call), ...
                sprintf('clear functions\n'), again, ...
                sprintf('clear functions\n'), again, ...
                sprintf('swarmfit.release();\n'), again, ...
                sprintf('clear all\nquick_fit(ones(31, 1), ''Device'', ''%s'');', device)]);
end

function ctrl_c_ends_a_long_call_and_the_next_one_works(device)
    % Octave runs the cleanup on an interrupt. The long call would take hours.
    call = sprintf('swarmfit.simulate(m, m.defaults, ''Seed'', 1, ''Device'', ''%s''', device);
    code = strjoin({['m = swarmfit.filament(); y = ' call ');']
                    'system(sprintf(''(sleep 1; kill -INT %d) &'', getpid()));'
                    'unwind_protect'
                    ['try, ' call ', ''Repetitions'', 1e9); catch, end, disp(''not interrupted'');']
                    'unwind_protect_cleanup'
                    ['disp(isequal(y, ' call '))); exit(0);']
                    'end_unwind_protect'}, newline());
    assert(strncmp(strtrim(run_octave(code)), '1', 1));
end

function a_forked_worker_can_simulate(device)
    code = strjoin({'m = small_filament();'
                    'y = swarmfit.simulate(m, m.defaults, ''Seed'', 1, ''Device'', ''cpu'');'
                    ['swarmfit.simulate(m, m.defaults, ''Device'', ''' device ''');']
                    'child = fork();'
                    'if child == 0'
                    '  disp(isequal(swarmfit.simulate(m, m.defaults, ''Seed'', 1), y)); fflush(stdout);'
                    '  kill(getpid(), 9);'
                    'end'
                    'waitpid(child);'}, newline());
    prefix = '';
    if strcmp(device, 'cpu')
        prefix = 'env CUDA_VISIBLE_DEVICES=';
    end
    assert(strncmp(run_octave(code, prefix), '1', 1));
end

function info_and_selftest_report_each_device()
    machine = swarmfit.info();
    assert(machine.threads >= 1 && xor(isempty(machine.gpu), isempty(machine.reason)));
    assert(has_text(evalc('swarmfit.info'), ['swarmfit ' machine.version]));
    text = evalc('counts = swarmfit.selftest();');
    assert(counts.failed == 0 && counts.passed == 12 - 6 * isempty(machine.gpu) && has_text(text, 'exact twitch'));
end

function stored_models_and_results_of_each_version_open_whole()
    stored = load('tests/data/format_1.mat');
    [y, se] = swarmfit.simulate(stored.model, stored.result.x, 'Repetitions', 4096, 'Seed', 1);
    assert_near(y', stored.result.prediction, 4 * hypot(se', stored.result.predictionSE));

    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    assert(numel(swarmfit.export(stored.joint, fullfile(folder, 'joint.csv'))) == 5);
    assert(numel(swarmfit.export(stored.comparison, fullfile(folder, 'comparison.csv'))) == 2);
    assert_near(swarmfit.predict(stored.joint, stored.joint.model{2}, 'Group', 'mutant'), stored.joint.data{2}, 1e-4);
    again = swarmfit.compare(stored.comparison.model, stored.comparison.data, stored.comparison.options);
    assert(strcmp(again.verdict, stored.comparison.verdict) && all(isfield(again, fieldnames(stored.comparison))));

    % Today's values have the fields of today's version, and survive saving.
    model = small_filament();
    result = quick_fit(stored.result.data);
    assert(model.version == 1 && all(isfield(model, fieldnames(stored.model))));
    assert(result.version == 1 && all(isfield(result, fieldnames(stored.result))));
    save('-v7', fullfile(folder, 'saved.mat'), 'model', 'result');
    assert(isequaln(load(fullfile(folder, 'saved.mat')), struct('model', model, 'result', result)));
end
