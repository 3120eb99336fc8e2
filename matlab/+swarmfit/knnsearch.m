function [idx, distances, info] = knnsearch(varargin)
    % KNNSEARCH The nearest neighbours, exactly.
    %
    %   IDX = swarmfit.knnsearch(X, Y) gives the nearest row of X for each row of Y.
    %
    %   [IDX, D, INFO] = swarmfit.knnsearch(X, Y, NAME, VALUE, ...) also gives the distances,
    %   and the device and the method that ran. IDX and D are size(Y, 1)-by-K, from the
    %   nearest on. Ties go to the lower row, and NaN comes last. Names may be shortened.
    %
    %   K              How many. Default: 1. More than the rows of X gives them all.
    %   Distance       One of swarmfit.pdist2's, or a function. Default: 'euclidean'.
    %   P, Scale, Cov  The parameter of 'minkowski', 'seuclidean' or 'mahalanobis'.
    %   IncludeTies    true adds those as far away as the K-th. IDX and D are then
    %                  size(Y, 1)-by-1 cells of rows.
    %   NSMethod       'kdtree' or 'exhaustive'. Default: the faster. The result is the same.
    %   BucketSize     The most points in a leaf of the tree. Default: 50.
    %   SortIndices    The neighbours are in order even if this is false.
    %   Device, Threads and CacheSize are those of swarmfit.pdist2.
    %
    %   Example:
    %     X = rand(10000, 3);
    %     [idx, D] = swarmfit.knnsearch(X, rand(50, 3), 'K', 5, 'Distance', 'cityblock');
    %
    %   See also swarmfit.pdist2, swarmfit.kmeans.

    [idx, distances, info] = pso_mex('knnsearch', varargin{:});
    if isstruct(idx)
        [distances, idx, info] = swarmfit.internal.running.by_function(idx, varargin{1:2});
        distances = distances.';
        idx = idx.';
    end
end
