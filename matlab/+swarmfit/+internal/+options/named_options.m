function options = named_options(caller, known, given)
    % NAMED_OPTIONS A field for each of the names KNOWN, from a cell of pairs and structs in any letter case.
    %   A later value replaces an earlier one, and an option that is not given is [].

    options = cell2struct(cell(size(known)), known, 2);
    while ~isempty(given)
        if isstruct(given{1}) && isscalar(given{1})
            given = [reshape([fieldnames(given{1}), struct2cell(given{1})]', 1, []), given(2:end)];
            continue
        elseif ~swarmfit.internal.values.is_text(given{1})
            error('swarmfit:input:class', 'An option''s name must be text; got %s.', ...
                  swarmfit.internal.values.describe(given{1}));
        end
        name = char(given{1});
        match = strcmpi(known, name);
        if ~any(match)
            name = swarmfit.internal.values.shortened(name, 60);
            [~, nearest] = min(cellfun(@(other) edit_distance(lower(name), lower(other)), known));
            error('swarmfit:option:unknown', '%s has no option ''%s''. Did you mean ''%s''?', caller, name, ...
                  known{nearest});
        elseif isscalar(given)
            error('swarmfit:input:count', 'The option %s must be followed by a value; got none.', known{match});
        end
        options.(known{match}) = given{2};
        given(1:2) = [];
    end
end

function distance = edit_distance(from, to)
    % Letters added at the end count little, so that an abbreviation finds its name.
    steps = 0:numel(to);
    row = steps;
    for k = 1:numel(from)
        row = [k, min(row(2:end) + 1, row(1:end - 1) + (to ~= from(k)))];
        row = cummin(row - steps) + steps;
    end
    distance = min(row + 0.1 * fliplr(steps));
end
