function [idx, distances, info] = knnsearch(varargin)
    % KNNSEARCH Find the exact nearest neighbours.
    %
    %   IDX = swarmfit.knnsearch(X, Y) finds the nearest row of X for each row of Y.
    %
    %   [IDX, D, INFO] = swarmfit.knnsearch(X, Y, NAME, VALUE, ...) also returns the distances,
    %   and the device and method that ran. IDX and D are size(Y, 1)-by-K, nearest first. Ties go
    %   to the lower row number, and NaN comes last. You may abbreviate the options' names.
    %
    %   K            The number of neighbours. If X has fewer rows, you get them all. Default: 1.
    %   Distance     Any distance of swarmfit.pdist2, or a function. Default: 'euclidean'.
    %   P            The exponent of 'minkowski'. Default: 2.
    %   Scale        The scale of each column for 'seuclidean'. Default: std(X).
    %   Cov          The covariance for 'mahalanobis'. Default: cov(X).
    %   IncludeTies  If true, neighbours as far away as the K-th are included. IDX and D are then cell
    %                arrays, with a row vector for each row of Y. Default: false.
    %   NSMethod     'kdtree' or 'exhaustive'. Both give the same result. Default: the faster.
    %   BucketSize   The most points in a leaf of the k-d tree. Default: 50.
    %   SortIndices  Accepted, but the neighbours are always sorted.
    %   Device       'auto' (default: the faster), 'cpu' or 'gpu'.
    %   Threads      The most CPU threads to use. Default: all cores.
    %   CacheSize    The GPU memory for one chunk of the work, in MB. Default: 'maximal', an eighth of
    %                the GPU's memory.
    %   Seed         Accepted, but has no effect.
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
