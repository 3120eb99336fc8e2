function result = options(varargin)
    % OPTIONS Options for swarmfit.particleswarm, swarmfit.ga and swarmfit.minimize.
    %
    %   OPTIONS = swarmfit.options(SOLVER, NAME, VALUE, ...) stands in for optimoptions.
    %   SOLVER is 'particleswarm', 'ga' or 'minimize', or its handle. OPTIONS is a plain
    %   struct with a field for each of that solver's options, and [] for a default.
    %
    %   OPTIONS = swarmfit.options(NAME, VALUE, ...) has only those fields, for any solver.
    %
    %   With SOLVER 'fmincon', 'fminunc', 'fminsearch' or 'patternsearch', it has only the
    %   given fields, as they are spelt, for a HybridFcn.
    %
    %   OPTIONS = swarmfit.options(OLD, NAME, VALUE, ...) changes a struct, or MATLAB's
    %   options object.
    %
    %   Names may be in any letter case, and old ones such as MaxIter and TolFun become
    %   today's. A misspelt name is an error here; a bad value is one in the solver.
    %
    %   Example:
    %     options = swarmfit.options('particleswarm', 'SwarmSize', 30, 'TolFun', 1e-9);
    %     x = swarmfit.particleswarm(@(x) sum((x - 1).^2), 2, [-5, -5], [5, 5], options);
    %
    %   See also swarmfit.particleswarm, swarmfit.ga, swarmfit.minimize.

    solver = '';
    if nargin > 0
        solver = swarmfit.internal.options.function_name(varargin{1});
    end
    if ~any(strcmpi(solver, [{'particleswarm', 'ga', 'minimize'}, swarmfit.internal.optimizers.Hybrid.NAMES]))
        result = swarmfit.internal.options.gather_options('', varargin);
        return
    end
    [given, names] = swarmfit.internal.options.gather_options(solver, varargin(2:end));
    result = cell2struct(cell(numel(names), 1), names(:), 1);
    for name = fieldnames(given)'
        result.(name{1}) = given.(name{1});
    end
end
