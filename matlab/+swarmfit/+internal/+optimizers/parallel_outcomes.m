function outcomes = parallel_outcomes(target, points)
    % PARALLEL_OUTCOMES A struct array with the outcome of each point in a cell, from the host's workers.
    outcomes = cell(size(points));
    if swarmfit.internal.values.is_octave()
        work = @(point) swarmfit.internal.optimizers.outcome_at(target, point);
        outcomes = feval('parcellfun', feval('nproc'), work, points, 'UniformOutput', false, 'VerboseLevel', 0);
    else
        parfor k = 1:numel(points)
            outcomes{k} = swarmfit.internal.optimizers.outcome_at(target, points{k});
        end
    end
    outcomes = [outcomes{:}];
end
