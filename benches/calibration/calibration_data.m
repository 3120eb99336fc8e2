function data = calibration_data(one, kind, seed)
    % CALIBRATION_DATA Simulated data of one of calibration_models, with one kind of noise.
    %   Added noise is about 3% of each channel's range, or 5% of the signal.

    randn('state', [seed, double(one.name)]);
    [curve, normal] = deal(one.curve, randn(size(one.curve)));
    deviation = 0.03 * (max(curve) - min(curve));
    switch kind
        case {'constant', 'constant, random model'}
            data = curve + mean(deviation) * normal;
        case 'proportional'
            data = curve .* (1 + 0.05 * normal);
        case 'shot'
            data = curve + 1.5 * deviation .* sqrt(abs(curve) ./ max(curve)) .* normal;
        case 'correlated'
            memory = 0.7;
            normal(2:end, :) = sqrt(1 - memory^2) * normal(2:end, :);
            data = curve + 0.7 * deviation .* filter(1, [1, -memory], normal);
        case 'heavy-tailed'
            % Student's t with three degrees of freedom.
            data = curve + 0.6 * deviation .* normal ./ sqrt(mean(randn([size(curve), 3]).^2, 3));
        otherwise
            % 'one run' or 'mean of ten', and then perhaps ', measured'.
            runs = 1 + 9 * strncmp(kind, 'mean of ten', 11);
            data = reshape(swarmfit.simulate(one.model, one.truth, 'Repetitions', runs, 'Seed', 1e6 + seed), ...
                           size(curve));
            data = data + any(kind == ',') * deviation .* normal * 2 / 3;
    end
end
