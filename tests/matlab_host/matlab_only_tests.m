function matlab_only_tests()
    % MATLAB_ONLY_TESTS Tests what only MATLAB does, in an Octave that runs the stand-in.
    tests = {@text_keeps_every_character_in_results_errors_and_warnings, @strings_serve_as_text, ...
             @a_warning_that_is_an_error_leaves_the_next_call_working, @memory_may_run_out_at_any_array, ...
             @ctrl_c_ends_a_call_of_hours_without_an_error_of_its_own, ...
             @a_clear_ends_the_threads_and_the_next_call_works};
    cellfun(@feval, tests);
end

function text_keeps_every_character_in_results_errors_and_warnings()
    % Two, three and four bytes in UTF-8; the last is a pair of units in UTF-16.
    name = ['Kraft ', char([194, 181, 32, 229, 138, 155, 32, 240, 159, 171, 128]), ' 100%d\n'];
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, [name '.csv']);
    assert_error(@() swarmfit.readtrace(file), 'file:access', name);
    assert_error(@() swarmfit.filament('100%d%s\n', 1), 'option:unknown', '100%d%s\n');

    write_text(file, sprintf('time_s,%s\n0,1\n0.001,2\n0.002,3\nEnd\n', name));
    printed = evalc('[~, info] = swarmfit.readtrace(file);');
    [message, identifier] = lastwarn();
    assert(strcmp(info.names{2}, name) && strcmp(identifier, 'swarmfit:trace:leftOut') && has_text(printed, message));
    assert(has_text(message, name), message);
end

function strings_serve_as_text()
    strings = @(varargin) struct('stand_in_strings', {varargin});
    model = pso_mex('filament', strings('Method'), strings('fixedstep'), struct('Start', strings('blocked')));
    assert(strcmp(model.method, 'fixedstep') && strcmp(model.start, 'blocked'));
    result = steady_fit({steady_data(1), steady_data(2)}, {'g'}, 'Group', strings('wt', 'mutant'), ...
                        'Separate', {strings('g')});
    assert(result.parameters.wt.g ~= result.parameters.mutant.g);
end

function a_warning_that_is_an_error_leaves_the_next_call_working()
    restore = planned('STAND_IN_WARNINGS_ARE_ERRORS', 1); %#ok<NASGU>
    assert_error(@() swarmfit.pdist(int8([0; 3])), 'input:converted', 'double');
    assert(swarmfit.pdist([0; 3]) == 3);
end

function memory_may_run_out_at_any_array()
    calls = {@() swarmfit.filament('Time', 0), @() swarmfit.pdist2([0; 3], [1; 2])};
    for k = 1:numel(calls)
        expected = calls{k}();
        for arrays = 0:1000
            [identifier, found] = outcome(calls{k}, 'STAND_IN_NO_MEMORY', arrays);
            if ~strcmp(identifier, 'MATLAB:nomem')
                break
            end
        end
        assert(arrays > 0 && isempty(identifier) && isequal(found, expected));
    end
end

function ctrl_c_ends_a_call_of_hours_without_an_error_of_its_own()
    model = small_filament();
    y = swarmfit.simulate(model, model.defaults, 'Seed', 1);
    long_call = @() swarmfit.simulate(model, model.defaults, 'Repetitions', 1e9);
    assert(strcmp(outcome(long_call, 'STAND_IN_CTRL_C', 2), 'standIn:ctrlC'));
    assert(isequal(swarmfit.simulate(model, model.defaults, 'Seed', 1), y));
end

function a_clear_ends_the_threads_and_the_next_call_works()
    threads = @() numel(dir('/proc/self/task'));
    model = small_filament();
    simulate = @() swarmfit.simulate(model, model.defaults, 'Seed', 1, 'Device', 'cpu', 'Threads', 2);
    y = simulate();
    busy = threads();
    clear('pso_mex');
    for attempt = 1:500
        pause(0.01 * (threads() >= busy));
    end
    assert(threads() < busy && isequal(simulate(), y));
end

function [identifier, result] = outcome(call, trouble, when)
    restore = planned(trouble, when); %#ok<NASGU>
    [identifier, result] = deal('', []);
    try
        result = call();
    catch failure
        identifier = failure.identifier;
    end
end

function restore = planned(trouble, when)
    setenv(trouble, num2str(when));
    restore = onCleanup(@() setenv(trouble, ''));
end
