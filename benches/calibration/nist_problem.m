function problem = nist_problem(file)
    % NIST_PROBLEM One of NIST's nonlinear regression problems: model, data, least_squares and deviations.
    %   The bounds reach tenfold beyond its two starting points and its certified values, on a linear scale.

    text = fileread(file);
    part = @(pattern) char(regexp(text, pattern, 'tokens', 'once'));
    formula = regexprep(part('\n\s*(?:y|log\[y\])\s*=(.*?)\+\s*e\s*\n'), ...
                        {'\s+', '\[', '\]', 'arctan', 'pi', 'b(\d)'}, ...
                        {'', '(', ')', 'atan', '3.141592653589793', 'p[$1-1]'});
    base = '((?:\((?:[^()]|\([^()]*\))*\))|x|p\[\d-1\])';
    formula = regexprep(formula, [base '\*\*(\((?:[^()]*)\)|\d|p\[\d-1\])'], 'pow($1,$2)');
    rows = regexp(text, '\n\s*b\d+ *=([^\n]*)', 'tokens');
    table = cell2mat(cellfun(@(row) sscanf(row{1}, '%f')', rows', 'UniformOutput', false));
    data = reshape(sscanf(part('\nData:\s+y[^\n]*\n(.*)'), '%f'), 2 + any(strfind(formula, 'x2')), [])';
    if any(strfind(text, 'log[y]'))
        data(:, 1) = log(data(:, 1));
    end
    known = table(:, 1:3);
    [upper, near] = deal(10 * max(abs(known), [], 2), min(abs(known), [], 2) / 10);
    lower = -upper;
    lower(all(known > 0, 2)) = near(all(known > 0, 2));
    upper(all(known < 0, 2)) = -near(all(known < 0, 2));
    body = ['for (int k = 0; k < out.size(); k++) { real x = input.data(0)[k], x1 = x, x2 = input.data(1)[k];' ...
            'out.record(k, ' formula '); }'];
    names = arrayfun(@(k) sprintf('b%d', k), 1:numel(upper), 'UniformOutput', false);
    model = model_from_text(body, 'Parameters', names, 'Outputs', size(data, 1), 'Data', {data(:, 2), data(:, end)}, ...
                            'Lower', lower', 'Upper', upper');
    problem = struct('model', model, 'data', data(:, 1), 'deviations', table(:, 4), ...
                     'least_squares', str2double(part('Residual Sum of Squares:\s*(\S+)')));
end
