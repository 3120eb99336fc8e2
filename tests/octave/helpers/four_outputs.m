function four_outputs(action)
    % FOUR_OUTPUTS Calls ACTION for four outputs.
    [a, b, c, d] = action(); %#ok<ASGLU>
end
