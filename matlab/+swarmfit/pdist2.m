function [distances, idx, info] = pdist2(varargin)
    % PDIST2 The distances between two sets of points.
    %
    %   D = swarmfit.pdist2(X, Y) returns the Euclidean distance between each row of X and each
    %   row of Y. D is size(X, 1)-by-size(Y, 1), and is single if X or Y is.
    %
    %   D = swarmfit.pdist2(X, Y, DISTANCE) or (X, Y, DISTANCE, PARAMETER) uses one of these
    %   distances between rows x and y:
    %
    %   'euclidean'         sqrt(sum((x - y).^2))
    %   'squaredeuclidean'  sum((x - y).^2)
    %   'seuclidean', S     sqrt(sum(((x - y) ./ S).^2)). Default S: std(X), ignoring NaN.
    %   'mahalanobis', C    sqrt((x - y) / C * (x - y)'). Default C: cov of X's rows without NaN.
    %   'cityblock'         sum(abs(x - y))
    %   'minkowski', P      sum(abs(x - y).^P)^(1 / P). Default P: 2.
    %   'chebychev'         max(abs(x - y))
    %   'cosine'            1 - x * y' / (norm(x) * norm(y))
    %   'correlation'       'cosine' of x - mean(x) and y - mean(y)
    %   'spearman'          'correlation' of the ranks within each row
    %   'hamming'           mean(x ~= y)
    %   'jaccard'           'hamming' over the columns where x or y is not 0
    %   A function          d = f(y, X) returns a column with a distance for each row of X.
    %
    %   'fasteuclidean', 'fastsquaredeuclidean' and 'fastseuclidean' give the exact values too.
    %   A NaN in a row makes its distances NaN.
    %
    %   [D, I, INFO] = swarmfit.pdist2(..., NAME, VALUE) takes the options below. INFO has the
    %   device and the method that ran.
    %
    %   Smallest   A number K. For each row of Y, only the K nearest rows of X are kept. D has their
    %              distances and I their row numbers, as K-by-size(Y, 1). Ties go to the lower row
    %              number, and NaN comes last. Default: keep all distances.
    %   Largest    The same for the K farthest rows.
    %   Device     'auto' (default: the faster), 'cpu' or 'gpu'.
    %   Threads    The most CPU threads to use. Default: all cores.
    %   CacheSize  The GPU memory for one chunk of the work, in MB. Default: 'maximal', an eighth of
    %              the GPU's memory.
    %   Seed       Accepted, but has no effect.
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
