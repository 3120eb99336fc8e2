function tests = test_survival()
    tests = localfunctions();
end

function the_tables_have_every_public_function_and_command()
    files = [dir('matlab/*.m'); dir('matlab/+swarmfit/*.m')];
    functions = setdiff(regexprep({files.name}, '\.m$', ''), {'Contents', 'swarmfit_getting_started'});
    commands = regexp(project_text('src/script', '*.rs'), 'COMMANDS: Commands =(.*?)\];', 'tokens');
    commands = regexp(strjoin([commands{:}]), '(?<=")\w+(?=",)', 'match');
    assert(all(ismember({'simulate', 'fit_new', 'beats'}, commands)));
    printed = run_octave('fprintf(''%s '', public_calls(''cpu'').name, gateway_calls().name);');
    listed = strsplit(printed);
    missing = setdiff([functions, commands], listed);
    assert(isempty(missing), 'Add a row to public_calls.m or gateway_calls.m for: %s', strjoin(missing));
end

function a_short_sweep_of_bad_input_meets_only_our_errors()
    evalc('sweep(30, 1)');
end

function ctrl_c_ends_each_long_call_and_the_next_one_works(device)
    % bench_interrupt measures how soon. Most of these calls would take hours.
    run_octave(sprintf('[lags, names] = interrupt_each(0.1, ''%s''); assert(names(isnan(lags)), cell(1, 0));', device));
end

function a_short_soak_shows_no_growth()
    % tests/slow/soak also watches the GPU, which it needs to itself.
    if ~exist('/proc/self/status', 'file')
        skip_test('there is no /proc to measure with');
    end
    run_octave('soak(800, 8, ''cpu'')', 'env CUDA_VISIBLE_DEVICES=');
end

function a_call_works_after_the_host_runs_out_of_memory()
    % With 2 GiB of addresses: first swarmfit's own allocation fails, then the host's, and then a thread's.
    code = {'m = swarmfit.filament(); p = m.defaults; X = rand(20000, 1);'
            'again = @() swarmfit.simulate(m, p, ''Seed'', 1, ''Repetitions'', 8); y = again();'
            'assert_error(@() swarmfit.simulate(m, repmat(p, 260000, 1)), ''host:memory'', ''MiB'');'
            'assert(isequal(again(), y));'
            'fail(''swarmfit.pdist2(X, X)'', ''memory''); assert(isequal(again(), y));'
            'assert_error(@() swarmfit.simulate(m, p, ''Threads'', 1000), ''host:memory'', ''Lower Threads'');'
            'assert(isequal(again(), y));'};
    run_octave(strjoin(code, newline()), ...
               sprintf('env CUDA_VISIBLE_DEVICES= OPENBLAS_NUM_THREADS=1 MALLOC_ARENA_MAX=2 prlimit --as=%d', 2^31));
end

function quitting_is_clean_with_work_half_done(device)
    % A fit is open, and Ctrl-C has just cut a compilation short. Nothing is printed, and no file is left.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    code = {sprintf('calls = public_calls(''%s''); row = @(name) calls(strcmp({calls.name}, name));', device)
            'job = pso_mex(''fit_new'', '''', row(''fit'').given{:}); pso_mex(''fit_step'', job.handle);'
            'slow = row(''model'').long(); assert(interrupt_after(0.2, @() swarmfit.model(slow{:})) >= 0);'};
    prefix = repmat(' CUDA_VISIBLE_DEVICES=', 1, strcmp(device, 'cpu'));
    printed = run_octave(strjoin(code, newline()), ['env TMPDIR=' folder, prefix]);
    assert(isempty(strtrim(printed)) && numel(readdir(folder)) == 2, '%s', printed);
end
