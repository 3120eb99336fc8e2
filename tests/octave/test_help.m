function tests = test_help()
    tests = localfunctions();
end

function each_function_lists_the_options_that_tab_completion_knows()
    known = completed_options();
    % The solvers list their options by the current names, and swarmfit.options lists only the alternative ones.
    current = fieldnames(swarmfit.options(cell2struct(known.('swarmfit.options'), known.('swarmfit.options'), 2)))';
    alternative = setdiff(known.('swarmfit.options'), current);
    assert(ismember('TolFun', alternative) && ismember('Repetitions', known.('swarmfit.simulate')));
    known.('swarmfit.options') = alternative;
    known.('swarmfit.minimize') = setdiff(known.('swarmfit.minimize'), alternative);
    assert_help_lists(known);
end

function each_solver_lists_the_options_that_it_takes_in_a_struct()
    for solver = {'particleswarm', 'ga', 'minimize'}
        known.(['swarmfit.' solver{1}]) = fieldnames(swarmfit.options(solver{1}))';
    end
    assert_help_lists(known);
end
