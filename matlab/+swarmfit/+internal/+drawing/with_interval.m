function words = with_interval(value, ends)
    % WITH_INTERVAL Such as '0.061 (0.0552 to 0.0674)', with the digits to tell the ends apart, up to six.
    digits = min(max(ceil(log10(abs(value) / diff(ends))) + 1, 3), 6);
    words = sprintf('%.*g (%.*g to %.*g)', digits, value, digits, ends(1), digits, ends(2));
end
