function [x, fval] = best(varargin)
    % BEST The best point of the last search, even after Ctrl-C or an error.
    %
    %   [X, FVAL] = swarmfit.best() returns the best point and its cost from the last call of
    %   swarmfit.minimize, particleswarm, ga or fit, up to its last complete iteration. Both
    %   are [] if that call found no point. If a noisy search was interrupted, FVAL tends to
    %   be too low, because the best cost so far is partly luck.
    %
    %   Example:
    %     swarmfit.minimize(@(x) (x - 2)^2, -5, 5, 'MaxEvaluations', 100);
    %     [x, fval] = swarmfit.best()
    %
    %   See also swarmfit.minimize, swarmfit.fit.

    [x, fval] = pso_mex('best', varargin{:});
end
