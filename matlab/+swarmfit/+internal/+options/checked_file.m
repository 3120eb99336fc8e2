function file = checked_file(file, ending)
    % CHECKED_FILE The argument FILE as characters, if it has this ending and its folder exists.
    if ~swarmfit.internal.values.is_text(file)
        error('swarmfit:input:class', 'file must be the name of a %s file; got %s.', ending, ...
              swarmfit.internal.values.describe(file));
    end
    file = char(file);
    [folder, ~, found] = fileparts(file);
    if ~strcmpi(found, ending)
        error('swarmfit:input:value', 'file must be the name of a %s file; got ''%s''.', ending, file);
    elseif ~isempty(folder) && ~isfolder(folder)
        error('swarmfit:file:access', 'file must be in a folder that exists; got ''%s''.', file);
    end
end
