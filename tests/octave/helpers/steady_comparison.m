function table = steady_comparison(data, candidates, varargin)
    % STEADY_COMPARISON A silent comparison of curves like those of steady_data, each in a group of its own.
    [~, model] = steady_data(1);
    labels = {'wt', 'mutant', 'rescue'};
    table = swarmfit.compare(model, data, 'Group', labels(1:numel(data)), 'Fixed', only_free(model, candidates), ...
                             'Sigma', 0.005, 'Seed', 1, 'Display', 'off', varargin{:});
end
