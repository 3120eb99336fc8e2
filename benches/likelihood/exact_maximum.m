function [x, errors, highest] = exact_maximum(log_likelihood, start)
    % EXACT_MAXIMUM The maximum of a function of a row of positive values, and the standard errors from its curvature.
    loss = @(u) -log_likelihood(start .* exp(u));
    u = zeros(size(start));
    settings = optimset('TolX', 1e-6, 'TolFun', 1e-8, 'MaxFunEvals', 4000, 'MaxIter', 4000, 'Display', 'off');
    for restart = 1:2
        u = u + 0.02 * fminsearch(@(v) loss(u + 0.02 * v), ones(size(u)), settings);
    end
    [steps, curvature] = deal(1e-3 * eye(numel(u)), zeros(numel(u)));
    for i = 1:numel(u)
        for j = 1:numel(u)
            [a, b] = deal(steps(i, :), steps(j, :));
            curvature(i, j) = (loss(u + a + b) - loss(u + a - b) - loss(u - a + b) + loss(u - a - b)) / 4e-6;
        end
    end
    [x, highest] = deal(start .* exp(u), -loss(u));
    errors = x .* sqrt(abs(diag(pinv(curvature))))';
end
