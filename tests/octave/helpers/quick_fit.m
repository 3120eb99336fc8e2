function result = quick_fit(data, varargin)
    % QUICK_FIT A short, silent fit of f and g of the small filament. Later options replace its own.
    model = small_filament();
    fixed = model.defaults;
    fixed(5:6) = NaN;
    result = swarmfit.fit(model, data, 'Fixed', fixed, 'SwarmSize', 5, 'MaxIterations', 3, 'Repetitions', 32, ...
                          'FinalRepetitions', 256, 'Seed', 1, 'Display', 'off', 'Plot', false, varargin{:});
end
