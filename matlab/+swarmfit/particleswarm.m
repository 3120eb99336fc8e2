function [x, fval, exitflag, output, points] = particleswarm(varargin)
    % PARTICLESWARM Minimise a function with a particle swarm, using MATLAB's call forms.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS) minimises FUN, a function's handle or name. FUN
    %   takes a 1-by-NVARS row and returns one real number, the cost. NaN and Inf rank last.
    %   swarmfit.minimize usually finds a better minimum in the same number of evaluations.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS, LB, UB) searches within bounds. A bound may be [],
    %   one number for all variables, or infinite. Equal bounds fix a variable.
    %
    %   X = swarmfit.particleswarm(FUN, NVARS, LB, UB, OPTIONS) takes options from
    %   swarmfit.options, a plain struct or MATLAB's options object.
    %
    %   X = swarmfit.particleswarm(PROBLEM) takes a struct with the fields objective and
    %   nvars, and any of lb, ub, options, rngstate and solver.
    %
    %   [X, FVAL, EXITFLAG, OUTPUT, POINTS] = swarmfit.particleswarm(...) also returns the cost
    %   of X, and:
    %
    %   EXITFLAG  Why it stopped: 1 FunctionTolerance, 0 MaxIterations or MaxEvaluations, -1 an
    %             output or plot function, -2 LB above UB or no finite cost, -3 ObjectiveLimit,
    %             -4 MaxStallTime, -5 MaxTime.
    %   OUTPUT    A struct with rngstate, iterations, funccount, message, hybridflag, seed and
    %             history.
    %   POINTS    The last swarm, in the fields X and Fval.
    %
    %   Options for the swarm (docs/optimizers.md gives the formula)
    %   SwarmSize               The number of particles. Default: min(100, 10 * NVARS).
    %   InitialPoints           Starting points, one in each row, or an earlier POINTS. Default: none.
    %   InitialSwarmMatrix      The same as InitialPoints.
    %   InitialSwarmSpan        The width of the starting range where a bound is infinite.
    %                           Default: 2000.
    %   CreationFcn             points = f(PROBLEM). Default: uniform random points.
    %   Variant                 'adaptive' (default), 'constricted' or 'rotating'. It changes the
    %                           defaults in the rest of this group.
    %   Neighborhood            Which particles each one follows: 'adaptive' (default), 'global' or
    %                           'ring'.
    %   MinNeighborsFraction    The smallest adaptive neighbourhood, as a fraction of the swarm.
    %                           Default: 0.25.
    %   InertiaRange            The limits of an inertia that adapts. Default: [0.1, 1.1].
    %   Inertia                 A constant inertia, or [first, last], in its place. Default: none.
    %   InertiaIterations       The iterations from first to last. Default: the whole run.
    %   SelfAdjustmentWeight    The pull towards a particle's own best point. Default: 1.49.
    %   SocialAdjustmentWeight  The pull towards its neighbours' best point. Default: 1.49.
    %   Constriction            A factor on the whole velocity. Default: 1.
    %   VelocityLimit           The top speed, as a fraction of the starting range. Default: Inf.
    %
    %   Options for stopping
    %   MaxIterations           Default: 200 * NVARS.
    %   MaxEvaluations          Default: Inf.
    %   MaxTime                 The limit in seconds. Default: Inf.
    %   MaxStallTime            The limit in seconds without improvement. Default: Inf.
    %   ObjectiveLimit          Stop at this cost. Default: -Inf.
    %   FunctionTolerance       Stop if the best cost improves by less than this fraction over
    %                           MaxStallIterations. Default: 1e-6.
    %   ToleranceFloor          For costs smaller in size than this, that fraction is of
    %                           ToleranceFloor instead. Default: 1.
    %   MaxStallIterations      Default: 20.
    %   HybridFcn               A local solver that refines the result: 'fmincon', 'fminunc',
    %                           'fminsearch' or 'patternsearch', alone or in a cell array with its
    %                           options. Default: none.
    %
    %   Options for running
    %   UseVectorized           If true, FUN gets a point in each row, and returns a cost for each.
    %                           Default: false.
    %   UseParallel             If true, parfor or Octave's parallel package evaluates the points.
    %                           Default: false.
    %   FunValCheck             'on' makes a cost of NaN or Inf an error. Default: 'off'.
    %   Seed                    Makes the run repeatable. Default: drawn with rand.
    %   Checkpoint              A file from which an interrupted run resumes. Default: none.
    %   CheckpointInterval      The shortest time between checkpoints, in seconds. Default: 1.
    %   History                 If true, OUTPUT.history has the number of evaluations and the best
    %                           cost at each iteration. Default: false.
    %   Display                 'final' (default), 'iter' or 'off'.
    %   DisplayInterval         Iterations between printed lines. Default: 1.
    %   OutputFcn               stop = f(optimValues, state), called at each iteration. Default: none.
    %   PlotFcn                 A function of that form, or 'pswplotbestf'. Default: none.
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
