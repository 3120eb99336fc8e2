function experiments = experiments_of(result, chosen)
    % EXPERIMENTS_OF A fit's experiments as a struct array, whether or not they came in cells.
    %   Each has model, group, data, prediction, predictionSE, band, histograms, and sigma and residuals from CHOSEN.

    fields = {'model', 'group', 'data', 'prediction', 'predictionSE', 'band'};
    values = cellfun(@(name) result.(name), fields, 'UniformOutput', false);
    pairs = [fields; values];
    experiments = struct(pairs{:});
    [experiments.sigma] = chosen.sigma{:};
    [experiments.residuals] = chosen.residuals{:};
    histograms = repmat({{}}, size(experiments));
    if isfield(result, 'histograms') && iscell(result.model)
        histograms = result.histograms;
    elseif isfield(result, 'histograms')
        histograms = {result.histograms};
    end
    [experiments.histograms] = histograms{:};
end
