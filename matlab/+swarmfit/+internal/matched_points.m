function [points, unmatched] = matched_points(result, sets, model, group)
    % MATCHED_POINTS The rows of SETS, which are like RESULT.x, as particles of MODEL in GROUP.
    %   GROUP is '' for none. UNMATCHED has the names of the parameters that keep MODEL's defaults.

    expected = 'model must be a model from swarmfit.filament or swarmfit.model';
    if ~isstruct(model) || ~isscalar(model)
        error('swarmfit:input:class', '%s; got %s.', expected, swarmfit.internal.values.describe(model));
    elseif ~all(isfield(model, {'names', 'defaults'})) || ~iscellstr(model.names) || ...
            ~isnumeric(model.defaults) || numel(model.defaults) ~= numel(model.names)
        error('swarmfit:model:invalid', '%s; got a struct without a default for each name.', expected);
    end
    labels = swarmfit.internal.drawing.group_labels(result.group);
    if ~isempty(group) && isempty(labels)
        error('swarmfit:input:value', 'Group must be left out for a fit without groups; got %s.', ...
              swarmfit.internal.values.describe(group));
    end
    place_in = @(label) place_of(cellfun(@(name) [label '.' name], model.names, 'UniformOutput', false), result.names);
    places = place_of(model.names, result.names);
    if ~isempty(group)
        places = max(places, place_in(swarmfit.internal.options.one_of('Group', group, labels)));
    elseif ~isempty(labels) && any(place_in(labels{1}))
        error('swarmfit:input:count', 'Group must be one of ''%s'', since %s differs between them; got none.', ...
              strjoin(labels, ''', '''), model.names{find(place_in(labels{1}), 1)});
    end

    points = repmat(double(model.defaults(:)'), size(sets, 1), 1);
    points(:, places > 0) = sets(:, places(places > 0));
    unmatched = model.names(places == 0);
    lacking = find(isnan(points(1, :)), 1);
    if ~any(places)
        error('swarmfit:input:value', 'model must share a parameter''s name with result; got one with only %s.', ...
              swarmfit.internal.values.shortened(strjoin(model.names, ', '), 200));
    elseif ~isempty(lacking)
        error('swarmfit:input:value', 'model must have Defaults for what result lacks; got none for %s.', ...
              model.names{lacking});
    end
end

function places = place_of(names, known)
    [~, places] = ismember(names, known);
end
