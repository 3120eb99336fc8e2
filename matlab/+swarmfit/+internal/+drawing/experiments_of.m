function experiments = experiments_of(result)
    % EXPERIMENTS_OF A fit's experiments as a struct array, whether or not they came in cells.
    %   Each has model, group, data, prediction, predictionSE, band, and sigma, which is the standard
    %   deviation of each value, or NaN where none was given.

    fields = {'model', 'group', 'data', 'prediction', 'predictionSE', 'band'};
    values = cellfun(@(name) result.(name), fields, 'UniformOutput', false);
    pairs = [fields; values];
    experiments = struct(pairs{:});
    names = fieldnames(result.options);
    sigmas = {[]};
    for name = names(strcmpi(names, 'Sigma'))'
        sigmas = result.options.(name{1});
    end
    if ~iscell(sigmas)
        sigmas = {sigmas};
    end
    for k = 1:numel(experiments)
        experiments(k).sigma = deviations(double(sigmas{min(k, end)}), size(experiments(k).data));
    end
end

function each = deviations(sigma, shape)
    count = prod(shape);
    if isempty(sigma)
        each = NaN(shape);
    elseif numel(sigma) == count
        each = reshape(sigma, shape);
    elseif isequal(size(sigma), [count, count])
        each = reshape(sqrt(max(diag(sigma), 0)), shape);
    else
        each = sigma(:)' + zeros(shape);  % one for all, or one for each channel
    end
end
