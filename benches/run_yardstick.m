function printed = run_yardstick(command, parameters, redirection)
    % RUN_YARDSTICK What a yardstick prints for these parameters.
    [status, printed] = system([command, sprintf(' %.17g', parameters), ' ', redirection]);
    assert(status == 0, 'The yardstick failed: %s', printed);
end
