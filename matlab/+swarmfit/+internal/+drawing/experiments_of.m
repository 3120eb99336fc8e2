function experiments = experiments_of(result, sigmas)
    % EXPERIMENTS_OF A fit's experiments as a struct array, whether or not they came in cells.
    %   Each has model, group, data, prediction, predictionSE, band, and its item of the cell SIGMAS.

    fields = {'model', 'group', 'data', 'prediction', 'predictionSE', 'band'};
    values = cellfun(@(name) result.(name), fields, 'UniformOutput', false);
    pairs = [fields; values];
    experiments = struct(pairs{:});
    [experiments.sigma] = sigmas{:};
end
