function tests = test_matlab_host()
    % The gateway in tests/matlab_host, a stand-in for MATLAB. Its release 2018 throws errors, and 2017 jumps.
    tests = localfunctions();
end

function the_scripts_pass_their_tests_through_matlabs_interface()
    for suite = {'2018', 'test_bad_input'; '2018', 'test_recordings'; '2018', 'test_distances'
                 '2018', 'test_beats'; '2018', 'test_joint_fit'; '2017', 'test_simulate'; '2017', 'test_ga'}'
        run_in_stand_in(suite{1}, sprintf('cd(''%s''); run_octave_tests(''%s.m'');', pwd(), suite{2}));
    end
end

function a_fit_has_the_bits_that_it_has_in_octave()
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    code = ['result = rmfield(quick_fit(0.1 * ones(31, 1), ''Device'', ''cpu'', ' ...
            '''Cost'', @(y, data) norm(y - data)), {''seconds'', ''summary''});'];
    eval(code);
    for release = {'2017', '2018'}
        file = fullfile(folder, release{1});
        run_in_stand_in(release{1}, sprintf('%s save(''-binary'', ''%s'', ''result'');', code, file));
        stored = load(file);
        assert(isequaln(stored.result, result));
    end
end

function text_strings_errors_memory_ctrl_c_and_clear_work_in_both_releases()
    for release = {'2017', '2018'}
        run_in_stand_in(release{1}, 'matlab_only_tests();');
    end
end

function the_stand_in_notices_a_careless_mex_file()
    code = ['setenv(''STAND_IN_MEX'', ''' pwd() '/build/matlab_host/careless.mexa64''); ' ...
            'for k = 0:5, try, disp(double(pso_mex(k))); catch, disp(lasterr()); end, end'];
    printed = run_in_stand_in('2018', code);
    % The two bytes of a micro sign became two characters.
    expected = {'195   130   194   181', 'older interface', 'only the wanted', 'no other owner', 'is assigned', ...
                'not written to'};
    assert(all(cellfun(@has_text, strsplit(strtrim(printed), newline()), expected)), printed);
end
