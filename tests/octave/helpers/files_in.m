function names = files_in(folder)
    % FILES_IN The names in a folder, hidden ones too.
    names = setdiff(readdir(folder), {'.', '..'});
end
