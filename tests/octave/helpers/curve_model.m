function model = curve_model(shape, time, lower, upper, varargin)
    % CURVE_MODEL A model without randomness, whose output at t is the C expression SHAPE.
    %   Later options replace its own.
    names = arrayfun(@(k) sprintf('p%d', k), 1:numel(lower), 'UniformOutput', false);
    body = 'for (int k = 0; k < out.size(); k++) { real t = out.time(k); out.record(k, SHAPE); }';
    model = model_from_text(body, 'Parameters', names, 'Time', time, 'Lower', lower, 'Upper', upper, ...
                            'Define', struct('SHAPE', shape), 'Compile', 'generic', varargin{:});
end
