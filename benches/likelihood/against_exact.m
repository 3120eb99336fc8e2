function outcome = against_exact(problem, seed, varargin)
    % AGAINST_EXACT A default fit of a problem, beside its likelihood's exact maximum. Further arguments are options.
    %   gap      The largest distance between the two, in standard errors.
    %   widths   Of each interval, over 3.92 of those.
    %   excess   The reported log likelihood less the exact maximum.
    result = swarmfit.fit(problem.model, problem.data, problem.options{:}, 'Seed', seed, 'Display', 'off', ...
                          'Plot', false, varargin{:});
    own = 1:numel(result.x);
    [best, errors, highest] = exact_maximum(problem.log_likelihood, problem.truth);
    truth = problem.truth(own);
    outcome = struct('gap', max(abs(result.x - best(own)) ./ errors(own)), ...
                     'widths', diff(result.ci, 1, 2)' ./ (3.92 * errors(own)), ...
                     'covered', result.ci(:, 1)' <= truth & truth <= result.ci(:, 2)', ...
                     'excess', result.logLikelihood - highest, 'best', best, 'result', result);
end
