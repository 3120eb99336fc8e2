classdef Hybrid
    % HYBRID The local solver that a HybridFcn names. Where the host lacks it, ours of the same kind stands in.

    properties (Constant)
        NAMES = {'fmincon', 'fminunc', 'fminsearch', 'patternsearch'}
    end

    properties (Access = private)
        job
        problem
        name = ''
        options = []
    end

    methods

        function self = Hybrid(job, problem, options)
            % Refuses a bad HybridFcn now, and not after the search.
            self.job = job;
            for field = {'A', 'b', 'Aeq', 'beq', 'intcon'}
                if ~isfield(problem, field{1})
                    problem.(field{1}) = [];
                end
            end
            self.problem = problem;
            if ~isfield(options, 'HybridFcn') || isempty(options.HybridFcn)
                return
            end
            given = options.HybridFcn;
            if iscell(given) && numel(given) <= 2
                self.options = [given{2:end}];
                given = given{1};
            end
            self.name = swarmfit.internal.options.function_name(given);
            if ~any(strcmp(self.name, swarmfit.internal.optimizers.Hybrid.NAMES))
                error('swarmfit:input:value', ['HybridFcn must be fmincon, fminunc, fminsearch or patternsearch, ' ...
                                               'alone or in a cell with its options; got %s ''%s''.'], ...
                      swarmfit.internal.values.describe(given), self.name);
            elseif self.is_constrained() && any(strcmp(self.name, {'fminunc', 'fminsearch'}))
                error('swarmfit:option:unsupported', ...
                      'With constraints, HybridFcn must be fmincon or patternsearch; got %s.', self.name);
            elseif ~isempty(problem.intcon) || (isfield(options, 'PopulationType') && ...
                                                strcmpi(options.PopulationType, 'bitstring'))
                error('swarmfit:option:unsupported', 'HybridFcn does not apply to integer variables.');
            end
            self.options = swarmfit.internal.options.hybrid_options(self.name, self.options, self.is_the_hosts());
            if ~self.is_the_hosts()
                self.options = self.own_options(numel(job.lb));
            end
        end

        function flag = run(self, evaluate)
            % Offers the machine what it finds. FLAG is the solver's exit flag, or [] where none ran.
            flag = [];
            ending = pso_mex('optimizer_result', self.job.handle, false);
            if isempty(self.name) || ~ending.mayGoOn
                return
            end
            values = pso_mex('optimizer_state', self.job.handle);
            p = self.problem;
            [lb, ub] = deal(self.job.lb, self.job.ub);
            cost = @(x) guarded_cost(evaluate, x, lb, ub);
            nonlcon = [];
            if ~isempty(p.nonlcon)
                nonlcon = @(x) guarded_constraint(swarmfit.internal.optimizers.as_function(p.nonlcon, 'nonlcon'), x, ...
                                                  lb, ub);
            end
            further = repmat({self.options}, 1, ~isempty(self.options));
            if ~self.is_the_hosts()
                [x, ~, flag, output] = swarmfit.minimize(p.objective, lb, ub, 'InitialPoints', values.bestx, ...
                                                         'A', full(p.A), 'b', p.b, 'Aeq', full(p.Aeq), 'beq', p.beq, ...
                                                         'Constraint', p.nonlcon, self.options);
            elseif any(strcmp(self.name, {'fminunc', 'fminsearch'}))
                [x, ~, flag, output] = feval(self.name, cost, values.bestx, further{:});
            else
                [x, ~, flag, output] = feval(self.name, cost, values.bestx, p.A, p.b, p.Aeq, p.beq, lb, ub, ...
                                             nonlcon, further{:});
            end
            x = within(x, lb, ub);
            [fval, c, ceq] = evaluate(x);
            pso_mex('optimizer_offer', self.job.handle, x, fval, evaluations_in(output) + 1, c, ceq);
        end

    end

    methods (Access = private)

        function answer = is_constrained(self)
            answer = ~(isempty(self.problem.A) && isempty(self.problem.Aeq) && isempty(self.problem.nonlcon));
        end

        function answer = is_the_hosts(self)
            answer = ~isempty(which(self.name));
        end

        function options = own_options(self, count)
            method = 'sqp';
            if strcmp(self.name, 'patternsearch')
                method = 'pattern';
            end
            if count > 300
                error('swarmfit:input:tooLarge', 'Without the host''s %s, nvars must be at most 300; got %d.', ...
                      self.name, count);
            end
            settings = self.job.options;
            options = swarmfit.options('minimize', 'Method', method, 'Seed', 0, 'Display', 'off', ...
                                       'UseVectorized', settings.isVectorized, 'UseParallel', settings.isParallel, ...
                                       'ConstraintTolerance', self.job.constraintTolerance);
            given = self.options;
            if isempty(given)
                return
            end
            names = fieldnames(given);
            names = names(~cellfun('isempty', struct2cell(given)));
            is_known = ismember(names, {'Display', 'MaxFunEvals', 'MaxFunctionEvaluations', 'MaxTime'});
            options = swarmfit.options('minimize', options, rmfield(given, names(~is_known)));
            if ~all(is_known)
                warning('swarmfit:optimize:hybridOptions', ...
                        'The host has no %s. Ours stands in, runs to convergence, and does not use %s.', ...
                        self.name, strjoin(names(~is_known)', ', '));
            end
        end

    end
end

function x = within(x, lb, ub)
    % max and min drop a NaN, so the result is finite whatever the solver asks for.
    x = min(max(reshape(real(x), size(lb)), max(lb, -realmax)), min(ub, realmax));
end

function cost = guarded_cost(evaluate, x, lb, ub)
    cost = evaluate(within(x, lb, ub));
    if ~isfinite(cost)
        cost = Inf;
    end
end

function [c, ceq] = guarded_constraint(nonlcon, x, lb, ub)
    [c, ceq] = nonlcon(within(x, lb, ub));
end

function count = evaluations_in(output)
    count = 0;
    for name = {'funcCount', 'funccount'}
        if isfield(output, name{1})
            count = output.(name{1});
        end
    end
end
