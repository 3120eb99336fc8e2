function name = function_name(given)
    % FUNCTION_NAME The name in a handle or in text, without our package's; '' for anything else.
    name = '';
    if isa(given, 'function_handle')
        name = func2str(given);
    elseif (ischar(given) && isrow(given)) || (isa(given, 'string') && isscalar(given))
        name = char(given);
    end
    name = regexprep(name, '^@?(swarmfit\.)?(?=[\w.]+$)', '');
end
