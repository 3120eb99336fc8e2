function [idx, centroids, sumd, distances, info] = kmeans(varargin)
    % KMEANS Sort points into k clusters.
    %
    %   IDX = swarmfit.kmeans(X, K) gives a cluster from 1 to K for each row of X, seeking
    %   the least sum of squared distances to the clusters' means. A vector is points in
    %   one dimension. A row with a NaN is left out, and its IDX is NaN.
    %
    %   [IDX, C, SUMD, D, INFO] = swarmfit.kmeans(X, K, NAME, VALUE, ...) also gives the
    %   centroids, a row each; each cluster's sum of distances; and each point's distance
    %   to each centroid. Distances are those of the option, so squared by default.
    %
    %   Distance     'sqeuclidean' (default), 'cityblock' (medians), 'cosine',
    %                'correlation' or 'hamming' (zeros and ones).
    %   Start        'plus' (default: greedy k-means++), 'sample', 'uniform', 'cluster' (a
    %                pilot run on a tenth of X), or centroids with a page for each
    %                replicate. With centroids K may be [].
    %   Replicates   Runs from new starts; the lowest sum wins. Default: 1.
    %   MaxIter      Default: 100. Reaching it is a warning.
    %   Tolerance    Stop once no centroid moves by more than this share of a column's
    %                range. Default: 0, so until no point moves.
    %   EmptyAction  'singleton' (default: take the point farthest from its centroid),
    %                'drop' (NaN in C and D) or 'error'.
    %   OnlinePhase  'on' then moves single points while that lowers the sum. Default: 'off'.
    %   Display      'off' (default), 'final' or 'iter'. It prints when the call ends.
    %   Seed         Fixes the result, on any device. Default: drawn with rand.
    %   Device and Threads are those of swarmfit.pdist2.
    %
    %   INFO has iterations and converged, of the best replicate; totals, of each;
    %   iterationSeconds, the time for one; seconds; transferShare, the part of them spent
    %   copying to and from the GPU; seed; and device.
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
