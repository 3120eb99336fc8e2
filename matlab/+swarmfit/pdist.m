function [distances, info] = pdist(varargin)
    % PDIST The distances between all pairs of rows.
    %
    %   D = swarmfit.pdist(X) returns the Euclidean distances between the M rows of X. D is a row
    %   of M * (M - 1) / 2 values, in the order (2, 1), (3, 1), ..., (3, 2), ...
    %
    %   D = swarmfit.pdist(X, DISTANCE) or (X, DISTANCE, PARAMETER) uses any distance that the help
    %   of swarmfit.pdist2 lists.
    %
    %   [D, INFO] = swarmfit.pdist(..., NAME, VALUE) also returns the device that ran, and takes
    %   these options:
    %
    %   Device     'auto' (default: the faster), 'cpu' or 'gpu'.
    %   Threads    The most CPU threads to use. Default: all cores.
    %   CacheSize  The GPU memory for one chunk of the work, in MB. Default: 'maximal', an eighth of
    %              the GPU's memory.
    %   Seed       Accepted, but has no effect.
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
