function result = steady_fit(data, free, varargin)
    % STEADY_FIT A silent fit of the parameters FREE to curves like those of steady_data.
    %   Later options replace its own.
    [~, model] = steady_data(1);
    result = swarmfit.fit(model, data, 'Fixed', only_free(model, free), 'Sigma', 0.005, 'Seed', 1, ...
                          'Display', 'off', 'Plot', false, varargin{:});
end
