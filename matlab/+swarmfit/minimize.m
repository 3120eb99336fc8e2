function [x, fval, exitflag, output] = minimize(varargin)
    % MINIMIZE Search for the global minimum of a function.
    %
    %   X = swarmfit.minimize(FUN, LB, UB) minimises FUN between the bounds LB and UB. FUN takes a
    %   row of parameters, a point, and returns one real number, the cost. NaN and Inf rank last.
    %
    %   Bounds may be infinite, and equal bounds fix a parameter. One bound may be [] or a single
    %   number for all parameters. Both may be, if you give InitialPoints.
    %
    %   [X, FVAL, EXITFLAG, OUTPUT] = swarmfit.minimize(FUN, LB, UB, NAME, VALUE, ...) takes the
    %   options below, as pairs or in a struct. It also returns the cost of X, and:
    %
    %   EXITFLAG  Why it stopped: 1 converged, 0 MaxEvaluations or MaxIterations, -1 an output or
    %             plot function, -2 no feasible point or no finite cost, -3 ObjectiveLimit,
    %             -4 MaxStallTime, -5 MaxTime.
    %   OUTPUT    A struct with method, runs, iterations, funccount, message, maxconstraint,
    %             fvalSE, seed, rngstate and history.
    %
    %   Options for the search (docs/optimizers.md explains the methods)
    %   Method               'auto' (default: a mix of methods), 'cmaes', 'de', 'pso', 'ga', or the
    %                        local methods 'sqp' and 'pattern'.
    %   SwarmSize            The size of the population. Set it to the number of points that you can
    %                        evaluate at once. Default: chosen from Method and MaxEvaluations.
    %   InitialPoints        Points to evaluate first, one in each row. A local method starts from the
    %                        best. Where the bounds are far apart, they also set each parameter's
    %                        scale. Default: none.
    %   InitialSpan          The width of the starting range where a bound is infinite. Default: 20.
    %   Noisy                Set it to true if FUN is random. FVAL is then a fresh mean.
    %                        Default: false.
    %   Rescore              With Noisy, the fraction of the best points that each iteration evaluates
    %                        again. Default: 0.25.
    %
    %   Options for the parameters
    %   Log10                The parameters to search on a log scale, as logicals or indices.
    %                        Default: none.
    %   Integer              The parameters that must be whole numbers, likewise. Default: none.
    %   A, b, Aeq, beq       Require A * x' <= b and Aeq * x' = beq. Default: none.
    %   Constraint           [c, ceq] = f(x), to require c <= 0 and ceq = 0. Default: none.
    %   ConstraintTolerance  The largest violation that counts as feasible. Default: 1e-6.
    %
    %   Options for stopping
    %   MaxEvaluations       The search restarts until it has used this many, or meets another limit.
    %                        Default: 2000 for each free parameter.
    %   Restarts             The most runs after the first. Default: Inf, or 0 for a local method.
    %   MaxIterations        Default: Inf.
    %   MaxTime              The limit in seconds. Default: Inf.
    %   MaxStallTime         The limit in seconds without improvement. Default: Inf.
    %   ObjectiveLimit       Stop at this cost. Default: -Inf.
    %   FunctionTolerance    Stop if the best cost improves by less than this fraction over
    %                        MaxStallIterations. Default: 1e-6.
    %   ToleranceFloor       For costs smaller in size than this, that fraction is of
    %                        ToleranceFloor instead. Default: 0.
    %   MaxStallIterations   Default: Inf. Give it to use the two options above.
    %
    %   Options for running
    %   UseVectorized        If true, FUN gets a point in each row, and returns a cost for each.
    %                        Default: false.
    %   UseParallel          If true, parfor or Octave's parallel package evaluates the points.
    %                        Default: false.
    %   FunValCheck          'on' makes a cost of NaN or Inf an error. Default: 'off'.
    %   Seed                 Makes the run repeatable. Default: drawn with rand.
    %   Checkpoint           A file from which an interrupted run resumes. Default: none.
    %   CheckpointInterval   The shortest time between checkpoints, in seconds. Default: 1.
    %   History              If true, OUTPUT.history has the number of evaluations and the best cost
    %                        at each iteration. Default: false.
    %   Display              'final' (default), 'iter' or 'off'.
    %   DisplayInterval      Iterations between printed lines. Default: 1.
    %   OutputFcn            stop = f(optimValues, state), called at each iteration. Default: none.
    %   PlotFcn              A function of that form, or 'pswplotbestf'. Default: none.
    %
    %   Options for Method 'pso', with their defaults (see swarmfit.particleswarm)
    %   Variant 'rotating', Neighborhood 'adaptive', MinNeighborsFraction 0.15, Inertia 0.45,
    %   InertiaIterations the whole run, InertiaRange none, SelfAdjustmentWeight 1.5,
    %   SocialAdjustmentWeight 1.7, Constriction 1, VelocityLimit 0.5.
    %
    %   Options for Method 'ga', with their defaults (see swarmfit.ga)
    %   EliteCount 5% of the population, CrossoverFraction 0.8, SelectionFcn 'selectionstochunif',
    %   CrossoverFcn 'crossoverblend', MutationFcn 'mutationadaptfeasible'.
    %
    %   Example:
    %     rastrigin = @(x) sum(x.^2 + 10 - 10 * cos(2 * pi * x), 2);
    %     [x, fval] = swarmfit.minimize(rastrigin, -4 * ones(1, 3), 6, 'UseVectorized', true)
    %
    %   See also swarmfit.particleswarm, swarmfit.ga, swarmfit.fit, swarmfit.best.

    if nargin < 3
        error('swarmfit:input:count', 'swarmfit.minimize needs fun, lb and ub; got %d arguments.', nargin);
    end
    problem = cell2struct(varargin(1:3)', {'objective'; 'lb'; 'ub'}, 1);
    [x, fval, exitflag, ending] = swarmfit.internal.optimizers.optimize('minimize', problem, varargin(4:end));
    output = struct('method', ending.method, 'runs', ending.runs, 'iterations', ending.iteration, ...
                    'funccount', ending.funccount, 'message', ending.message, 'maxconstraint', ending.violation, ...
                    'fvalSE', ending.fvalSE, 'seed', ending.seed, 'rngstate', ending.rngstate, ...
                    'history', ending.history);
end
