function name = function_name(given)
    % FUNCTION_NAME The name in a handle or in text, without our package's; '' for anything else.
    name = '';
    if isa(given, 'function_handle')
        name = func2str(given);
    elseif (ischar(given) && isrow(given)) || (isa(given, 'string') && isscalar(given))
        name = char(given);
    end
    % Octave's regexp refuses text that is not UTF-8, and no name has such characters.
    if all(name < 128)
        name = regexprep(name, '^@?(swarmfit\.)?(?=[\w.]+$)', '');
    end
end
