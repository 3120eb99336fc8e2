function options = quiet(varargin)
    % QUIET Options for a silent, seeded search. Later ones replace its own.
    options = swarmfit.options('Display', 'off', 'Seed', 1, varargin{:});
end
