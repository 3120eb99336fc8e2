function assert_help_lists(known)
    % ASSERT_HELP_LISTS Each field of KNOWN names a function, whose help must have those options before its example.
    faults = {};
    for name = fieldnames(known)'
        words = regexp(regexprep(get_help_text(name{1}), 'Example:.*', ''), '\w+', 'match');
        missing = setdiff(known.(name{1}), words);
        if ~isempty(missing)
            faults{end + 1} = sprintf('The help of %s lacks %s.', name{1}, strjoin(missing, ', ')); %#ok<AGROW>
        end
    end
    assert(isempty(faults), '%s', strjoin(faults, newline()));
end
