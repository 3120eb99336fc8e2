function answer = is_comparison(result)
    % IS_COMPARISON True for a result of swarmfit.compare, false for one of swarmfit.fit, and an error for all else.

    expected = 'result must be a result of swarmfit.fit or swarmfit.compare';
    if ~isstruct(result) || ~isscalar(result)
        error('swarmfit:input:class', '%s; got %s.', expected, swarmfit.internal.values.describe(result));
    elseif ~all(isfield(result, {'format', 'version'})) || ~ischar(result.format) || ...
            ~any(strcmp(result.format, {'swarmfit.result', 'swarmfit.comparison'}))
        error('swarmfit:result:invalid', '%s; got another struct.', expected);
    elseif ~(isnumeric(result.version) && isequal(result.version, 1))
        error('swarmfit:result:invalid', 'result.version must be 1, the newest that this swarmfit reads; got another.');
    end
    answer = strcmp(result.format, 'swarmfit.comparison');
    swarmfit.internal.check_fields(result, answer);
end
