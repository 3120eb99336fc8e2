function [result, each] = bootstrap_fit(varargin)
    % BOOTSTRAP_FIT A fit of kCaOff and g to the mean of EACH, eight simulated curves, with 50 resamples.
    each = cell2mat(arrayfun(@steady_data, 1:8, 'UniformOutput', false));
    result = steady_fit(mean(each, 2), {'kCaOff', 'g'}, 'Sigma', 0.005 / sqrt(8), 'Bootstrap', 50, ...
                        'Replicates', each, varargin{:});
end
