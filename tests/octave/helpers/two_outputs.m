function two_outputs(action)
    % TWO_OUTPUTS Calls ACTION for two outputs.
    [a, b] = action(); %#ok<ASGLU>
end
