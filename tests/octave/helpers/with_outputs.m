function outputs = with_outputs(count, action)
    % WITH_OUTPUTS Calls ACTION for so many outputs. Unlike nthargout, it keeps an error's identifier.
    outputs = cell(1, count);
    [outputs{:}] = action();
end
