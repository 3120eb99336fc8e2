function result = silent_fit(varargin)
    % SILENT_FIT A seeded fit with default settings that shows nothing. Later options replace its own.
    result = swarmfit.fit(varargin{1:2}, 'Seed', 1, 'Display', 'off', 'Plot', false, varargin{3:end});
end
