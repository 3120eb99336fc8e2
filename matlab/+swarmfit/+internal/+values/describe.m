function text = describe(value)
    % DESCRIBE What came, for an error message: 'a 1x2 complex double'.
    kind = class(value);
    if isnumeric(value) && ~isreal(value)
        kind = ['complex ' kind];
    end
    sizes = sprintf('%dx', size(value));
    text = sprintf('a %s %s', sizes(1:end - 1), kind);
end
