function value = later_field(result, name, default, is_valid)
    % LATER_FIELD A field that results of the first release lack, or DEFAULT for those.
    value = default;
    if isfield(result, name)
        value = result.(name);
        if ~is_valid(value)
            error('swarmfit:result:invalid', 'result.%s must be as swarmfit made it; got %s.', name, ...
                  swarmfit.internal.values.describe(value));
        end
    end
end
