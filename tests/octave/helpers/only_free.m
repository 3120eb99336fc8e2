function fixed = only_free(model, names)
    % ONLY_FREE The option Fixed that holds all but these parameters at their defaults.
    fixed = model.defaults;
    fixed(ismember(model.names, names)) = NaN;
end
