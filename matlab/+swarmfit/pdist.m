function [distances, info] = pdist(varargin)
    % PDIST The distances between all pairs of rows.
    %
    %   D = swarmfit.pdist(X) gives the Euclidean distances between the M rows of X, as one
    %   row of M * (M - 1) / 2 values in the order (2, 1), (3, 1), ..., (3, 2), ...
    %
    %   D = swarmfit.pdist(X, DISTANCE) or (X, DISTANCE, PARAMETER) takes the distances of
    %   swarmfit.pdist2, and then its options Device, Threads and CacheSize.
    %
    %   [D, INFO] = swarmfit.pdist(...) also gives the device that ran.
    %
    %   Example:
    %     D = swarmfit.pdist(rand(100, 4), 'minkowski', 3);
    %     square = zeros(100);
    %     square(tril(true(100), -1)) = D;
    %
    %   See also swarmfit.pdist2, swarmfit.knnsearch.

    [distances, info] = pso_mex('pdist', varargin{:});
    if isstruct(distances)
        [distances, ~, info] = swarmfit.internal.running.by_function(distances, varargin{1});
    end
end
