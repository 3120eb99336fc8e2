function tests = test_kmeans()
    tests = localfunctions();
end

function the_outputs_are_those_of_matlab(device)
    X = [0, 0; 0, 2; 10, 0; 10, 4; 10, 2];
    [idx, C, sumd, D, info] = swarmfit.kmeans(X, [], 'Start', [1, 1; 9, 9], 'Device', device);
    assert(isequal(idx, [1; 1; 2; 2; 2]) && isequal(C, [0, 1; 10, 2]) && isequal(sumd, [2; 8]));
    assert(isequal(D, swarmfit.pdist2(X, C, 'squaredeuclidean')));
    assert(info.converged && info.iterations >= 2 && info.iterationSeconds > 0 && strcmp(info.device, device));
    assert((info.transferShare > 0) == strcmp(device, 'gpu') && isequal(info.totals, 10));

    [idx, C, sumd, D] = swarmfit.kmeans(single([1, 2, 9, 30]), 2, 'dist', 'city', 'Start', [0; 30], 'Device', device);
    assert(isequal(idx, [1; 1; 1; 2]) && isequal(C, [2; 30]) && isequal(sumd, [8; 0]) && isequal(size(D), [4, 2]));
    assert(isa(idx, 'double') && isa(C, 'single') && isa(sumd, 'single') && isa(D, 'single'));
    [~, C, sumd] = swarmfit.kmeans(logical([1, 0; 1, 1]), 1, 'Distance', 'hamming', 'Device', device);
    assert(isequal(C, [1, 0.5]) && sumd == 0.5);
end

function pages_of_a_start_are_replicates(device)
    X = [0, 0; 0, 1; 10, 0; 10, 1];
    starts = single(cat(3, [5, 0; 5, 1], [0, 0; 9, 0]));
    [idx, ~, ~, ~, info] = swarmfit.kmeans(X, 2, 'Start', starts, 'Device', device);
    assert(isequal(info.totals, [100; 1]) && isequal(idx, [1; 1; 2; 2]));
    assert_error(@() swarmfit.kmeans(X, 2, 'Start', starts, 'Replicates', 3), 'input:shape', '2x2x3');
end

function a_seed_or_the_generator_repeats_a_run(device)
    X = rand(300, 2);
    state = rand('twister');
    [first, ~, ~, ~, info] = swarmfit.kmeans(X, 8, 'Device', device);
    rand('twister', state);
    assert(isequal(swarmfit.kmeans(X, 8, 'Device', device), first));
    assert(isequal(swarmfit.kmeans(X, 8, 'Seed', info.seed, 'Device', 'cpu'), first));
    assert(~isequal(swarmfit.kmeans(X, 8, 'Device', device), first));
end

function skipped_distances_take_no_room()
    % They would be 200,000 by 40,000: 64 GB.
    X = (1:2e5)';
    [idx, ~, ~, ~, info] = swarmfit.kmeans(X, [], 'Start', X(3:5:end), 'Device', 'cpu');
    assert(isequal(idx, ceil(X / 5)) && info.converged);
end

function options_take_effect()
    X = [0; 2; 3.2];
    assert(isequal(swarmfit.kmeans(X, 2, 'Start', [1; 3.2]), [1; 1; 2]));
    assert(isequal(swarmfit.kmeans(X, 2, 'Start', [1; 3.2], 'OnlinePhase', 'on'), [1; 2; 2]));
    [~, C, ~, D] = swarmfit.kmeans(X, 2, 'Start', [1; 99], 'EmptyAction', 'drop');
    assert(isnan(C(2)) && all(isnan(D(:, 2))));
    assert_error(@() swarmfit.kmeans(X, 2, 'Start', [1; 99], 'EmptyAction', 'error'), 'kmeans:emptyCluster', 'empty');
    assert(isempty(evalc('swarmfit.kmeans(X, 2);')));
    final = evalc('swarmfit.kmeans(X, 2, ''Replicates'', 2, ''Display'', ''final'');');
    assert(has_text(final, 'Replicate 2') && ~has_text(final, 'batch'));
    each = evalc('swarmfit.kmeans(X, 2, ''Options'', struct(''Display'', ''iter'', ''TolX'', []));');
    assert(has_text(each, 'batch'));
end

function warnings_have_the_identifiers_that_scripts_switch_off()
    X = [rand(200, 2); NaN, 1];
    calls = {
             'MissingDataRemoved', @() swarmfit.kmeans(X, 3)
             'FailedToConverge', @() swarmfit.kmeans(X(1:200, :), 9, 'MaxIter', 1)
             'FailedToConvergeRep', @() swarmfit.kmeans(X(1:200, :), 9, 'Rep', 2, 'Options', struct('MaxIter', 1))
            };
    for k = 1:size(calls, 1)
        lastwarn('');
        evalc('idx{k} = calls{k, 2}();');
        [~, identifier] = lastwarn();
        assert(strcmp(identifier, ['stats:kmeans:' calls{k, 1}]), 'Got %s.', identifier);
    end
    assert(isequal(find(isnan(idx{1})), 201));
end

function bad_input_gets_a_clear_error()
    X = rand(5, 2);
    for bad = {0, 6, -1, 2.5, NaN, []}
        assert_error(@() swarmfit.kmeans(X, bad{1}), 'input:value', 'k must be');
    end
    assert_error(@() swarmfit.kmeans(X), 'input:count', 'k is missing');
    assert_error(@() swarmfit.kmeans([], 1), 'input:shape', '0x0');
    assert_error(@() swarmfit.kmeans(1i * X, 2), 'input:class', 'complex');
    assert_error(@() swarmfit.kmeans(X, 2, 'Distance', 'euclidean'), 'input:value', '''sqeuclidean''');
    assert_error(@() swarmfit.kmeans(X, 2, 'Start', ones(3, 2)), 'input:shape', 'a 2x2 matrix');
    assert_error(@() swarmfit.kmeans(X > 0.5, 2, 'Distance', 'hamming', 'Start', 'uniform'), 'input:value', 'uniform');
    assert_error(@() swarmfit.kmeans(X, 2, 'Options', struct('Streams', 1)), 'option:unsupported', 'Seed');
    assert_error(@() swarmfit.families(struct('x', 1)), 'input:value', '''names''');
end

function families_shows_the_solutions_of_a_fit()
    model = small_filament();
    result = quick_fit(swarmfit.simulate(model, model.defaults, 'Seed', 1)');
    found = swarmfit.families(result, 'Display', 'off', 'Plot', false);
    assert(isequal(found.x(1, :), result.goodX(found.best(1), :)) && found.cost(1) == min(result.goodCost));
    assert(sum(found.size) == size(result.goodX, 1));

    result.goodX = repmat(result.x, 4, 1);
    result.goodX(:, 6) = [result.lower(6); result.upper(6); 1.01 * result.lower(6); result.upper(6)];
    result.goodCost = [2; 1; 3; 4];
    need_program('gnuplot');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'families.png');
    printed = evalc('found = swarmfit.families(result, ''Plot'', file);');
    assert(has_text(printed, '2 families') && exist(file, 'file') && ~has_text(printed, 'warning'), printed);
    assert(isequal(found.label, [2; 1; 2; 1]) && isequal(find(found.differs), 6) && isequal(found.cost, [1; 2]));
    assert_near([found.separation, found.high(2, 6) / found.low(2, 6)], [1, 1.01], 1e-12);
end
