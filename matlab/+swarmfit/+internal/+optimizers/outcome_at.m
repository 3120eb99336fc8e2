function outcome = outcome_at(target, point)
    % OUTCOME_AT Evaluates one point on a worker. An error comes back as a value, so that it keeps its identifier.
    outcome = struct('cost', [], 'c', [], 'ceq', [], 'failure', []);
    try
        outcome.cost = target.objective(point);
        if ~isempty(target.nonlcon)
            [outcome.c, outcome.ceq] = target.nonlcon(point);
        end
    catch failure
        outcome.failure = struct('message', failure.message, 'identifier', failure.identifier);
    end
end
