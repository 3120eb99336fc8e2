function tally = calibration_fits(one, kind, seeds, varargin)
    % CALIBRATION_FITS Default fits of one model under one kind of noise, with a row for each seed.
    %   covered   The share of the intervals that hold the true value.
    %   width     Their median width over the exact one for constant noise.
    %   misled    Whether the fit is reliable though its chi-square lies 10 or more above that at the true values.
    %   Further arguments are options of the fit.

    [covered, width, reliable, misled, determined, seconds] = deal(zeros(numel(seeds), 1));
    exact = 2 * 1.96 * mean(0.03 * (max(one.curve) - min(one.curve))) * sqrt(diag(inv(one.slopes' * one.slopes)));
    for k = 1:numel(seeds)
        data = calibration_data(one, kind, seeds(k));
        result = swarmfit.fit(one.model, data, 'Seed', seeds(k), 'Display', 'off', 'Plot', false, varargin{:});
        covered(k) = mean(result.ci(:, 1)' <= one.truth & one.truth <= result.ci(:, 2)');
        width(k) = median(diff(result.ci, 1, 2) ./ exact);
        excess = mean((result.prediction(:) - data(:)).^2) / mean((one.curve(:) - data(:)).^2) - 1;
        misled(k) = result.reliable && ~(excess * numel(data) < 10);
        [reliable(k), determined(k), seconds(k)] = deal(result.reliable, mean(result.identifiable), result.seconds);
    end
    tally = struct('covered', covered, 'width', width, 'reliable', reliable, 'misled', misled, ...
                   'determined', determined, 'seconds', seconds);
end
