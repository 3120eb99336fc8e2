function tests = test_checkpoint()
    tests = localfunctions();
end

function a_killed_search_ends_with_the_same_bits()
    % The costs use the host's generator, and the seed is drawn from it. Each pause stands for a slow objective.
    start = ['cellfun(@(name) feval(name, ''state'', 5), swarmfit.internal.optimizers.Generators.OCTAVE_NAMES); ' ...
             'cost = @(x) bowl(x) + 1e-3 * randn(size(x, 1), 1) + 0 * numel(evalc(''pause(0.01)'')); ' ...
             'o = quiet(''Seed'', [], ''UseVectorized'', true, ''History'', true, kept{:}); '];
    searches = {['outcome = nthargout(1:5, @swarmfit.particleswarm, cost, 3, -9, 9, ' ...
                 'swarmfit.options(o, ''MaxIterations'', 60, ''TolFun'', 0));']
                ['outcome = nthargout(1:6, @swarmfit.ga, cost, 3, [1, 1, 1], 4, [], [], -9, 9, [], 2, ' ...
                 'swarmfit.options(o, ''MaxGenerations'', 60));']
                'outcome = nthargout(1:4, @swarmfit.minimize, cost, -9, [9, 9, 9], o, ''MaxEvaluations'', 600);'};
    for k = 1:numel(searches)
        kept = {}; %#ok<NASGU>
        eval([start, searches{k}]);
        keep = 'kept = {''Checkpoint'', ''run'', ''CheckpointInterval'', 0}; ';
        [resumed, kills] = killed_until_done([keep, start, searches{k}], k);
        assert(isequaln(resumed, outcome) && kills >= 3, 'Search %d differs after %d kills.', k, kills);
    end
end

function stored_checkpoints_of_fits_go_on()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    given = [stored_fit_problem(), {'Separate', 'g', 'Plot', false}];
    stored = load('tests/data/format_1.mat');
    for name = fieldnames(stored.histories)'
        file = fullfile(folder, name{1});
        copyfile(fullfile('tests/data/checkpoints_1', name{1}), file);
        kept = stored.histories.(name{1});
        [method, history] = kept{:};
        result = swarmfit.fit(given{:}, 'Method', method, 'Checkpoint', file);
        assert(numel(result.history) > numel(history) && isequal(result.history(1:numel(history)), history));
        assert_near(result.parameters.mutant.g, 0.03, 0.002);
    end
end

function checkpoints_of_the_second_version_go_on()
    % One was stopped among its descents, and the other, of a model with randomness, in its first round.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    filament = small_filament();
    twitch = swarmfit.simulate(filament, filament.defaults, 'Seed', 1, 'Repetitions', 4000, 'Device', 'cpu');
    fits = {'fit_exact', [stored_fit_problem(), {'Separate', 'g'}], 0.03
            'fit_random', {filament, twitch, 'Free', 'g', 'Budget', 30000, 'Device', 'cpu'}, filament.defaults(6)};
    for one = fits'
        [name, given, truth] = one{:};
        file = fullfile(folder, name);
        copyfile(fullfile('tests/data/checkpoints_2', name), file);
        assert(getfield(silent_fit(given{:}, 'Checkpoint', file, 'MaxTime', 0), 'iterations') > 3); %#ok<GFLD>
        result = silent_fit(given{:}, 'Checkpoint', file);
        assert_near(result.x(find(~strcmp(result.status, 'fixed'), 1, 'last')), truth, 0.15 * truth);
    end
end

function a_killed_fit_ends_with_the_same_bits()
    code = ['cost = @(y, data) norm(y - data) + 0 * numel(evalc(''pause(0.002)'')); ' ...
            'outcome = rmfield(quick_fit(0.1 * ones(31, 1), ''Method'', ''de'', ''MaxIterations'', 40, ' ...
            '''Cost'', cost, ''Device'', ''cpu'', kept{:}), ' ...
            '{''seconds'', ''summary''});'];
    kept = {}; %#ok<NASGU>
    eval(code);
    [resumed, kills] = killed_until_done(['kept = {''Checkpoint'', ''run'', ''CheckpointInterval'', 0}; ', code], 1);
    assert(isequaln(resumed, outcome) && kills >= 3);
end

function a_stopped_search_goes_on_without_repeating_its_work()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    kept = {'Checkpoint', fullfile(folder, 'my run.checkpoint'), 'CheckpointInterval', 0};
    search = @(fun, varargin) nthargout(1:3, @swarmfit.particleswarm, fun, 2, -5, 5, quiet('MaxIter', 12, varargin{:}));
    [first, second] = deal(Recorder(), Recorder());
    search(first.around(@bowl), kept{:}, 'OutputFcn', @(values, ~) values.iteration == 9);
    assert(isequal(search(second.around(@bowl), kept{:}), search(@bowl)));
    % One swarm recognises the objective, and iterations 9 to 12 follow.
    assert(numel(first.calls) == 200 && numel(second.calls) == 100);
end

function either_kind_of_octaves_generators_resumes_exactly()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    cost = @(x) bowl(x) + 0.1 * rand() + 0.1 * randn();
    search = @(varargin) nthargout(1:2, @swarmfit.particleswarm, cost, 2, -5, 5, quiet('MaxIter', 9, varargin{:}));
    for kinds = {'seed', 'state'; 'state', 'seed'}
        kept = {'Checkpoint', fullfile(folder, kinds{1}), 'CheckpointInterval', 0};
        start = @(kind) cellfun(@(name) feval(name, kind, 42), {'rand', 'randn'});
        start(kinds{1});
        whole = search();
        start(kinds{1});
        search(kept{:}, 'OutputFcn', @(values, ~) values.iteration == 4);
        start(kinds{2});
        assert(isequal(search(kept{:}), whole), kinds{1});
    end
    rand('seed', 42);
    expected = rand();
    rand('seed', 42);
    swarmfit.particleswarm(@bowl, 1, -5, 5, quiet());
    assert(rand() == expected);
    rand('state', 1);
end

function a_damaged_or_foreign_checkpoint_is_refused_and_left_untouched()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'run');
    options = quiet('Checkpoint', file, 'MaxIterations', 2);
    shifted = @(data) @(x) bowl(x - data);
    swarmfit.particleswarm(shifted(1), 2, -5, 5, options);
    stored = fileread(file);
    assert_error(@() swarmfit.particleswarm(shifted(2), 2, -5, 5, options), 'checkpoint:mismatch', 'whose cost was');
    assert_error(@() swarmfit.particleswarm(@bowl, 2, -5, 5, options), 'checkpoint:mismatch', 'objective');
    assert_error(@() swarmfit.particleswarm(shifted(1), 3, -5, 5, options), 'checkpoint:mismatch', 'bounds');
    assert_error(@() quick_fit(ones(31, 1), 'Checkpoint', file), 'checkpoint:mismatch', 'particleswarm wrote it');
    assert(strcmp(fileread(file), stored));
    write_text(file, 'my notes');
    assert_error(@() swarmfit.particleswarm(shifted(1), 2, -5, 5, options), 'checkpoint:damaged', 'untouched');
    assert(strcmp(fileread(file), 'my notes'));

    delete(file);
    quick_fit(ones(31, 1), 'Checkpoint', file);
    assert_error(@() quick_fit(zeros(31, 1), 'Checkpoint', file), 'checkpoint:mismatch', 'data');
    with_cost = @(cost) quick_fit(ones(31, 1), 'Checkpoint', file, 'Cost', cost);
    assert_error(@() with_cost(@(y, ~) y(9)), 'checkpoint:mismatch', 'Cost');
    delete(file);
    shifted = @(shift) @(y, ~) shift + y(9);
    with_cost(shifted(0));
    assert_error(@() with_cost(@(y, ~) 1 + y(9)), 'checkpoint:mismatch', 'code of Cost');
    assert_error(@() with_cost(shifted(1)), 'checkpoint:mismatch', 'cost was');
end

function ctrl_c_leaves_the_best_point_within_reach()
    % A GPU could finish the fit before the signal comes.
    endless_fit = 'quick_fit(zeros(31, 1), ''MaxIterations'', 1e7, ''Device'', ''cpu'', ''Display'', ''final'')';
    searches = {'swarmfit.minimize(@bowl, [-5, -5], 5, ''MaxEvaluations'', Inf)', 'fval == bowl(x) && fval < 1e-6'
                endless_fit, 'x(1) > 0 && fval < 1'};
    for k = 1:size(searches, 1)
        code = {'swarmfit.info(); system(sprintf(''(sleep 3; kill -INT %d) &'', getpid()));'
                'unwind_protect'
                [searches{k, 1} ';']
                'unwind_protect_cleanup'
                ['[x, fval] = swarmfit.best(); exit(~(' searches{k, 2} '));']
                'end_unwind_protect'};
        assert(has_text(run_octave(strjoin(code, newline())), 'swarmfit.best()'));
    end
end
