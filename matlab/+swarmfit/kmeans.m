function [idx, centroids, sumd, distances, info] = kmeans(varargin)
    % KMEANS Group points into k clusters.
    %
    %   IDX = swarmfit.kmeans(X, K) assigns each row of X to a cluster from 1 to K, so as to
    %   minimise the sum of squared distances to the clusters' centres (centroids). A vector X
    %   holds points in one dimension. A row with a NaN is skipped, and its IDX is NaN.
    %
    %   [IDX, C, SUMD, D, INFO] = swarmfit.kmeans(X, K, NAME, VALUE, ...) also returns the
    %   centroids as rows, each cluster's sum of distances, and each point's distance to each
    %   centroid. These distances follow the option Distance, so by default they are squared.
    %
    %   Distance     'sqeuclidean' (default), 'cityblock' (centroids are medians), 'cosine',
    %                'correlation' or 'hamming' (for zeros and ones).
    %   Start        'plus' (default: greedy k-means++), 'sample', 'uniform', 'cluster' (a trial run
    %                on a tenth of X), or your own centroids, with a page for each replicate. With
    %                your own, K may be [].
    %   Replicates   The number of runs from new starts. The lowest sum wins. Default: 1.
    %   MaxIter      The most iterations. Reaching it raises a warning. Default: 100.
    %   Tolerance    Stop once no centroid moves by more than this fraction of a column's range.
    %                Default: 0, which runs until no point changes cluster.
    %   EmptyAction  What to do with an empty cluster: 'singleton' (default) gives it the point
    %                farthest from its centroid, 'drop' puts NaN in C and D, and 'error' stops.
    %   OnlinePhase  'on' finishes by moving single points while that lowers the sum. Default: 'off'.
    %   Display      'off' (default), 'final' or 'iter'. The text appears when the call ends.
    %   Options      A struct as from statset, whose MaxIter and Display are used. Default: none.
    %   Seed         Makes the result repeatable, on any device. Default: drawn with rand.
    %   Device       'auto' (default: the faster), 'cpu' or 'gpu'.
    %   Threads      The most CPU threads to use. Default: all cores.
    %
    %   INFO has seed, device and these fields:
    %
    %   iterations, converged  How the best replicate ended.
    %   totals                 The sum of distances of each replicate.
    %   seconds                The total time. iterationSeconds is the time per iteration.
    %   transferShare          The fraction of the time spent copying to and from the GPU.
    %
    %   Example:
    %     X = [randn(500, 2); 5 + randn(500, 2)];
    %     [idx, C] = swarmfit.kmeans(X, 2, 'Replicates', 5, 'Seed', 1);
    %
    %   See also swarmfit.pdist2, swarmfit.families.

    % D can be huge, and Octave tells when a ~ stands in its place.
    if nargout < 4 || (swarmfit.internal.values.is_octave() && ~feval('isargout', 4))
        [idx, centroids, sumd, info, text] = pso_mex('kmeans', varargin{:});
        distances = [];
    else
        [idx, centroids, sumd, info, text, distances] = pso_mex('kmeans', varargin{:});
    end
    fprintf('%s', text);
end
