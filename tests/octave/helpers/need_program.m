function need_program(name)
    % NEED_PROGRAM Skips the test unless this program is installed.
    [status, ~] = system(['command -v ' name]);
    if status ~= 0
        skip_test([name ' is not installed']);
    end
end
