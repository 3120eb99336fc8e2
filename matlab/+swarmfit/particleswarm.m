function [x, fval, exitflag, output, points] = particleswarm(varargin)
    % PARTICLESWARM Minimise a function with a particle swarm, called as MATLAB's is.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS) minimises FUN, a handle or a name. FUN gets a
    %   1-by-NVARS row and returns one real number. NaN and Inf rank last.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS, LB, UB) keeps to bounds, which may be [], one
    %   number for all variables, or infinite. Equal bounds fix a variable.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS, LB, UB, OPTIONS) takes swarmfit.options, a
    %   plain struct or MATLAB's options object.
    %
    %   X = swarmfit.particleswarm(PROBLEM) takes a struct with the fields objective and
    %   nvars, and any of lb, ub, options, rngstate and solver.
    %
    %   [X, FVAL, EXITFLAG, OUTPUT, POINTS] = swarmfit.particleswarm(...) also gives
    %   EXITFLAG  1 FunctionTolerance, 0 MaxIterations, -1 an output or plot function,
    %             -2 crossed bounds or no finite cost, -3 ObjectiveLimit,
    %             -4 MaxStallTime, -5 MaxTime.
    %   OUTPUT    rngstate, iterations, funccount, message, hybridflag, seed, history.
    %   POINTS    The last swarm, in the fields X and Fval.
    %
    %   MATLAB's options, with their defaults
    %   SwarmSize min(100, 10 NVARS), MaxIterations 200 NVARS, MaxStallIterations 20,
    %   FunctionTolerance 1e-6, MaxTime Inf, MaxStallTime Inf, ObjectiveLimit -Inf,
    %   InertiaRange [0.1 1.1], SelfAdjustmentWeight 1.49, SocialAdjustmentWeight 1.49,
    %   MinNeighborsFraction 0.25, InitialSwarmSpan 2000, InitialSwarmMatrix, InitialPoints,
    %   CreationFcn, Display 'final', DisplayInterval 1, FunValCheck 'off', HybridFcn,
    %   OutputFcn, PlotFcn (built in: 'pswplotbestf'), UseParallel, UseVectorized.
    %
    %   Further options (docs/optimizers.md has them all)
    %   Seed            Repeats a run. Without it the run follows the state of rand.
    %   Checkpoint      A file from which a killed run goes on to the same answer.
    %   Variant         'adaptive' (default), 'constricted' or 'rotating'.
    %   Neighborhood    'adaptive', 'global' or 'ring'.
    %   ToleranceFloor  FunctionTolerance is relative to the best cost or to this, if it is
    %                   larger. The default of 1 makes it absolute for costs under 1.
    %
    %   swarmfit.minimize usually finds a better minimum in as many evaluations.
    %
    %   Example:
    %     bowl = @(x) x(1) * exp(-norm(x)^2);
    %     options = swarmfit.options('particleswarm', 'SwarmSize', 50, 'HybridFcn', 'fmincon');
    %     [x, fval] = swarmfit.particleswarm(bowl, 2, [-10, -15], [15, 20], options)
    %
    %   See also swarmfit.options, swarmfit.minimize, swarmfit.ga, swarmfit.best.

    names = {'objective', 'nvars', 'lb', 'ub', 'options'};
    problem = swarmfit.internal.optimizers.gather_problem('particleswarm', names, varargin);
    [x, fval, exitflag, ending] = swarmfit.internal.optimizers.optimize('particleswarm', problem, {problem.options});
    output = struct('rngstate', ending.rngstate, 'iterations', ending.iteration, 'funccount', ending.funccount, ...
                    'message', ending.message, 'hybridflag', ending.hybridflag, 'seed', ending.seed, ...
                    'history', ending.history);
    points = struct('X', ending.swarm, 'Fval', ending.swarmfvals);
end
