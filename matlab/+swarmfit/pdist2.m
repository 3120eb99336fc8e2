function [distances, idx, info] = pdist2(varargin)
    % PDIST2 The distances between two sets of points.
    %
    %   D = swarmfit.pdist2(X, Y) gives the Euclidean distance between each row of X and
    %   each row of Y, as size(X, 1)-by-size(Y, 1). D is single if X or Y is.
    %
    %   D = swarmfit.pdist2(X, Y, DISTANCE) or (X, Y, DISTANCE, PARAMETER), for rows x and y:
    %
    %   'euclidean'         sqrt(sum((x - y).^2))
    %   'squaredeuclidean'  sum((x - y).^2)
    %   'seuclidean', S     sqrt(sum(((x - y) ./ S).^2)). Default: std(X), without NaN.
    %   'mahalanobis', C    sqrt((x - y) / C * (x - y)'). Default: cov of X's rows without NaN.
    %   'cityblock'         sum(abs(x - y))
    %   'minkowski', P      sum(abs(x - y).^P)^(1 / P). Default: 2.
    %   'chebychev'         max(abs(x - y))
    %   'cosine'            1 - x * y' / (norm(x) * norm(y))
    %   'correlation'       'cosine' of x - mean(x) and y - mean(y)
    %   'spearman'          'correlation' of the ranks within each row
    %   'hamming'           mean(x ~= y)
    %   'jaccard'           The same, over the columns where x or y is not 0.
    %   A function          d = f(y, X) gives a column with a distance for each row of X.
    %
    %   'fasteuclidean' and its two kin give the exact values. A NaN in a row makes its
    %   distances NaN.
    %
    %   [D, I] = swarmfit.pdist2(..., 'Smallest', K) gives the K nearest rows of X for each
    %   row of Y, as K-by-size(Y, 1), and never stores the rest. 'Largest' gives the
    %   farthest. Ties go to the lower row, and NaN comes last.
    %
    %   Device     'auto' (default: the faster), 'cpu' or 'gpu'. The result is the same.
    %   Threads    The most CPU threads. Default: all cores.
    %   CacheSize  The most that one slab of the work may take on the GPU, in MB.
    %
    %   [D, I, INFO] = swarmfit.pdist2(...) also gives the device and the method that ran.
    %
    %   Example:
    %     X = rand(200, 3);
    %     D = swarmfit.pdist2(X, rand(300, 3), 'cityblock');
    %     [nearest, index] = swarmfit.pdist2(X, [0, 0, 0], 'euclidean', 'Smallest', 5);
    %
    %   See also swarmfit.pdist, swarmfit.knnsearch, swarmfit.kmeans.

    if nargout < 2
        distances = pso_mex('pdist2', varargin{:});
    elseif nargout == 2
        [distances, idx] = pso_mex('pdist2', varargin{:});
    else
        [distances, idx, info] = pso_mex('pdist2', varargin{:});
    end
    if isstruct(distances)
        [distances, idx, info] = swarmfit.internal.running.by_function(distances, varargin{1:2});
    end
end
