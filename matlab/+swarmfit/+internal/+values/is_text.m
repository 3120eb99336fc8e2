function answer = is_text(value)
    % IS_TEXT True for a row of characters, '' or one string.
    answer = (ischar(value) && (isrow(value) || isempty(value))) || (isa(value, 'string') && isscalar(value));
end
