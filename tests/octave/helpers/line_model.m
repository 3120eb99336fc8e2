function model = line_model(varargin)
    % LINE_MODEL a + b t, times the channel's number, without noise. Later options replace its own.
    body = ['for (int k = 0; k < out.size(); k++) for (int c = 0; c < out.channels(); c++) ' ...
            'out.record(k, c, (c + 1) * (p[0] + p[1] * out.time(k)));'];
    model = model_from_text(body, 'Time', 0:9, 'Lower', [-10, -10], 'Upper', [10, 10], 'Precision', 'double', ...
                            'Compile', 'generic', varargin{:});
end
