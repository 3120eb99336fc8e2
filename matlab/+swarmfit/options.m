function result = options(varargin)
    % OPTIONS Options for swarmfit.particleswarm, swarmfit.ga and swarmfit.minimize.
    %
    %   OPTIONS = swarmfit.options(SOLVER, NAME, VALUE, ...) replaces MATLAB's optimoptions.
    %   SOLVER is 'particleswarm', 'ga' or 'minimize', or its handle. That solver's help lists
    %   the options and their defaults. OPTIONS is a plain struct with a field for each option,
    %   in which [] means the default.
    %
    %   OPTIONS = swarmfit.options(NAME, VALUE, ...) has only the given fields, for any solver.
    %
    %   OPTIONS = swarmfit.options(OLD, NAME, VALUE, ...) changes an existing struct or MATLAB's
    %   options object.
    %
    %   For a HybridFcn, SOLVER may also be 'fmincon', 'fminunc', 'fminsearch' or
    %   'patternsearch'. OPTIONS then has only the given fields, spelt as you gave them.
    %
    %   A misspelt name is an error here, and the solver checks the values. Names may be in any
    %   letter case. Each option on the left also has the older or alternative names on the right:
    %
    %   MaxIterations            MaxIter
    %   MaxGenerations           Generations
    %   MaxEvaluations           MaxFunEvals, MaxFunctionEvaluations
    %   MaxStallIterations       StallIterLimit
    %   MaxStallGenerations      StallGenLimit
    %   FunctionTolerance        TolFun, TolFunValue
    %   ConstraintTolerance      TolCon
    %   MaxTime                  TimeLimit
    %   MaxStallTime             StallTimeLimit
    %   MinNeighborsFraction     MinFractionNeighbors
    %   SelfAdjustmentWeight     SelfAdjustment
    %   SocialAdjustmentWeight   SocialAdjustment
    %   InitialSwarmMatrix       InitialSwarm
    %   InitialPopulationMatrix  InitialPopulation
    %   InitialPopulationRange   PopInitRange
    %   OutputFcn                OutputFcns
    %   PlotFcn                  PlotFcns
    %   UseVectorized            Vectorized
    %   Neighborhood             Neighbourhood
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
