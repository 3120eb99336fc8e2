function answer = has_text(text, part)
    % HAS_TEXT True if PART occurs in TEXT.
    answer = ~isempty(strfind(text, part)); %#ok<STREMP> Octave 7 lacks CONTAINS.
end
