function answer = is_comparison(result)
    % IS_COMPARISON True for a result of swarmfit.compare, false for one of swarmfit.fit, and an error for all else.

    expected = 'result must be a result of swarmfit.fit or swarmfit.compare';
    if ~isstruct(result) || ~isscalar(result)
        error('swarmfit:input:class', '%s; got %s.', expected, swarmfit.internal.describe(result));
    elseif ~all(isfield(result, {'format', 'version'})) || ...
            ~any(strcmp(result.format, {'swarmfit.result', 'swarmfit.comparison'}))
        error('swarmfit:result:invalid', '%s; got another struct.', expected);
    elseif ~isequal(result.version, 1)
        error('swarmfit:result:invalid', 'result.version must be 1, the newest that this swarmfit reads; got another.');
    end
    answer = strcmp(result.format, 'swarmfit.comparison');
    if answer
        needed = {'verdict', 'message', 'names', 'gain', 'gainSE', 'ratio', 'ci', 'groups', 'threshold'};
    else
        needed = {'x', 'names', 'ci', 'status', 'identifiable', 'lower', 'upper', 'log10', 'goodX', 'goodCost', ...
                  'profiles', 'bootstrap', 'model', 'group', 'data', 'prediction', 'predictionSE', 'band', ...
                  'scale', 'offset', 'delay', 'cost', 'costSE', 'chi2', 'dof', 'pValue', 'lackOfFit', 'reliable', ...
                  'correlatedResiduals', 'notes', 'history', 'exitflag', 'message', 'options'};
    end
    missing = needed(~isfield(result, needed));
    if ~isempty(missing)
        error('swarmfit:result:invalid', '%s; got one without the field %s.', expected, missing{1});
    end
end
