function [x, fval, exitflag, output] = minimize(varargin)
    % MINIMIZE Search for the global minimum of a function.
    %
    %   X = swarmfit.minimize(FUN, LB, UB) minimises FUN, which gets a row and returns one
    %   real number. Bounds may be infinite, one of them may be [] or one number for all
    %   parameters (both may, with InitialPoints), and equal ones fix a parameter. FUN gets
    %   only finite points within them. NaN and Inf rank last.
    %
    %   X = swarmfit.minimize(FUN, LB, UB, NAME, VALUE, ...) takes options, as pairs or in a struct.
    %
    %   The search
    %   Method          'auto' (default: a portfolio), 'pso', 'cmaes', 'de', 'ga', or the
    %                   local 'sqp' and 'pattern'.
    %   MaxEvaluations  Default: 2,000 for each free parameter. All are used, on restarts,
    %                   unless Restarts, ObjectiveLimit or MaxTime ends the search.
    %   InitialPoints   Rows that are evaluated first. Where the bounds are infinite or far
    %                   apart, their values also give each parameter's size.
    %   Noisy           True if FUN varies from call to call. FVAL is then a fresh mean.
    %   Seed            Repeats a run. Without it the run follows the state of rand.
    %   Checkpoint      A file from which a killed run goes on to the same answer.
    %
    %   The parameters
    %   Log10, Integer  Logicals or indices: those searched on a log scale, and whole numbers.
    %   A, b, Aeq, beq  A * x' <= b and Aeq * x' = beq.
    %   Constraint      [c, ceq] = f(x), for c <= 0 and ceq = 0.
    %
    %   Calling FUN
    %   UseVectorized   FUN gets a row for each of many points, and returns a cost for each.
    %   UseParallel     Points are shared out by parfor, or by Octave's parallel package.
    %   Display         'final' (default), 'iter' or 'off'. OutputFcn and PlotFcn are as in
    %                   swarmfit.particleswarm. docs/optimizers.md has all options.
    %
    %   [X, FVAL, EXITFLAG, OUTPUT] = swarmfit.minimize(...) also gives
    %   EXITFLAG  0 MaxEvaluations, 1 converged, -1 an output or plot function, -2 no feasible
    %             point or no finite cost, -3 ObjectiveLimit, -4 MaxStallTime, -5 MaxTime.
    %   OUTPUT    method, runs, iterations, funccount, message, maxconstraint, fvalSE, seed,
    %             rngstate, history.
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
