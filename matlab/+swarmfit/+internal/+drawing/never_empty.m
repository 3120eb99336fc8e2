function values = never_empty(values)
    % NEVER_EMPTY VALUES for a line, or NaN for none. Given a line without points, gnuplot waits for ever.
    if isempty(values)
        values = NaN;
    end
end
