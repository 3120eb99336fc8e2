function [x, fval, exitflag, output, population, scores] = ga(varargin)
    % GA Minimise a function with a genetic algorithm, called as MATLAB's is.
    %
    %   X = swarmfit.ga(FUN, NVARS) minimises FUN, which gets a 1-by-NVARS row and returns
    %   one real number. NaN and Inf rank last.
    %
    %   X = swarmfit.ga(FUN, NVARS, A, B, AEQ, BEQ, LB, UB, NONLCON, INTCON, OPTIONS) keeps to
    %
    %       A * x' <= B,   AEQ * x' = BEQ,   LB <= x <= UB,   c <= 0,   ceq = 0,
    %
    %   where [c, ceq] = NONLCON(x), and x(INTCON) are whole numbers. Any of these may be [],
    %   and the list may end early. OPTIONS may stand in the place of INTCON; it is
    %   swarmfit.options, a plain struct or MATLAB's options object.
    %
    %   X = swarmfit.ga(PROBLEM) takes a struct with the fields fitnessfcn and nvars, and any
    %   of Aineq, Bineq, Aeq, Beq, lb, ub, nonlcon, intcon, options, rngstate and solver.
    %
    %   [X, FVAL, EXITFLAG, OUTPUT, POPULATION, SCORES] = swarmfit.ga(...) also gives
    %   EXITFLAG  1 FunctionTolerance, 5 FitnessLimit, 0 MaxGenerations, -1 an output or plot
    %             function, -2 no feasible point, -4 MaxStallTime, -5 MaxTime.
    %   OUTPUT    problemtype, rngstate, generations, funccount, message, maxconstraint,
    %             hybridflag, seed, history.
    %
    %   MATLAB's options, with their defaults
    %   PopulationSize 50 (200 past 5 variables), MaxGenerations 100 NVARS,
    %   MaxStallGenerations 50, FunctionTolerance 1e-6, ConstraintTolerance 1e-3,
    %   FitnessLimit -Inf, MaxTime Inf, MaxStallTime Inf, EliteCount 5%, CrossoverFraction 0.8,
    %   InitialPopulationRange [-10; 10], InitialPopulationMatrix, PopulationType, CreationFcn,
    %   SelectionFcn, CrossoverFcn, MutationFcn, FitnessScalingFcn, Display 'final', HybridFcn,
    %   OutputFcn, PlotFcn (built in: 'gaplotbestf'), PlotInterval, UseParallel, UseVectorized.
    %   Any other is refused. docs/optimizers.md lists the values that each takes, and further
    %   options such as Seed and Checkpoint.
    %
    %   Example:
    %     cost = @(x) (x(1) - 3)^2 + (x(2) - 2.6)^2;
    %     inside_circle = @(x) deal(x(1)^2 + x(2)^2 - 9, []);
    %     [x, fval] = swarmfit.ga(cost, 2, [1, 1], 4, [], [], [0, 0], [5, 5], inside_circle, 1)
    %
    %   See also swarmfit.options, swarmfit.minimize, swarmfit.particleswarm, swarmfit.best.

    names = {'objective', 'nvars', 'A', 'b', 'Aeq', 'beq', 'lb', 'ub', 'nonlcon', 'intcon', 'options'};
    given = varargin;
    if any(nargin == [3, 10]) && (isstruct(given{end}) || isobject(given{end}))
        given = [given(1:end - 1), cell(1, numel(names) - nargin), given(end)];
    end
    problem = swarmfit.internal.optimizers.gather_problem('ga', names, given);
    [x, fval, exitflag, ending] = swarmfit.internal.optimizers.optimize('ga', problem, {problem.options});
    output = struct('problemtype', problem_type(problem), 'rngstate', ending.rngstate, ...
                    'generations', ending.iteration, 'funccount', ending.funccount, 'message', ending.message, ...
                    'maxconstraint', ending.violation, 'hybridflag', ending.hybridflag, 'seed', ending.seed, ...
                    'history', ending.history);
    population = ending.swarm;
    scores = ending.swarmfvals;
end

function name = problem_type(problem)
    names = {'integerconstraints', 'nonlinearconstr', 'linearconstraints', 'boundconstraints', 'unconstrained'};
    has = @(field) ~isempty(problem.(field));
    applies = [has('intcon'), has('nonlcon'), has('A') || has('Aeq'), has('lb') || has('ub'), true];
    name = names{find(applies, 1)};
end
