function word = one_of(name, given, words)
    % ONE_OF The one of WORDS that the option NAME was GIVEN as, in any letter case.
    listed = sprintf('''%s'', ', words{:});
    if ~swarmfit.internal.values.is_text(given)
        error('swarmfit:input:class', '%s must be one of %s; got %s.', name, listed(1:end - 2), ...
              swarmfit.internal.values.describe(given));
    end
    match = strcmp(words, char(given));
    if ~any(match)
        match = strcmpi(words, char(given));
    end
    if ~any(match)
        error('swarmfit:input:value', '%s must be one of %s; got ''%s''.', name, listed(1:end - 2), char(given));
    end
    word = words{find(match, 1)};
end
