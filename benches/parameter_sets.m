function sets = parameter_sets()
    % PARAMETER_SETS The filament's two test sets, by name.
    model = swarmfit.filament();
    sets = struct('D', model.defaults, 'E', [0.15, 0.44, 13, 0.1, 0.02, 0.05, 0.01, 45, 2, 2, 0.5, 0.5]);
end
