function result = line_fit(model, data, varargin)
    % LINE_FIT A short, silent fit of a line_model. Later options replace its own.
    result = swarmfit.fit(model, data, 'Budget', 20000, 'Seed', 1, 'Display', 'off', 'Plot', false, varargin{:});
end
