function given = stored_fit_problem()
    % STORED_FIT_PROBLEM The arguments of the fits and the comparison in tests/data: two exact force-pCa curves.
    model = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.25:5);
    [fixed, mutant] = deal(model.defaults);
    fixed([2, 6]) = NaN;
    mutant(6) = 0.03;
    data = {swarmfit.simulate(model, model.defaults), swarmfit.simulate(model, mutant)};
    given = {model, data, 'Group', {'wt', 'mutant'}, 'Sigma', 0.01, 'Fixed', fixed, 'Seed', 1, 'Device', 'cpu', ...
             'Display', 'off'};
end
