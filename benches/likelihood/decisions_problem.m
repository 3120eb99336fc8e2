function problem = decisions_problem(step)
    % DECISIONS_PROBLEM Monkey 1 of Roitman and Shadlen (J. Neurosci. 22, 2002), under a diffusion with 2% of lapses.
    %   It needs the folder decisions under SWARMFIT_DATA. STEP is that of the simulation, in seconds.
    table = dlmread(fullfile(getenv('SWARMFIT_DATA'), 'decisions', 'roitman_rts.csv'), ',', 1, 0);
    table = table(table(:, 1) == 1 & table(:, 2) > 0.1 & table(:, 2) < 1.65, :);
    [t, coherence, correct] = deal(table(:, 2), table(:, 3), table(:, 4));
    [levels, ~, condition] = unique(coherence);
    data = NaN(numel(t), 2 * numel(levels));
    data(sub2ind(size(data), (1:numel(t))', condition)) = correct;
    data(sub2ind(size(data), (1:numel(t))', condition + numel(levels))) = t;
    model = diffusion_model(levels', step, 0.02, 'Lower', [0, 0.2, 0], 'Upper', [30, 2, 0.6]);
    density = @(x) 0.98 * diffusion_density(correct, t - x(3), x(1) * coherence, x(2)) + 0.02 / 4;
    problem = struct('model', model, 'data', data, 'options', {{'Observed', 'samples'}}, 'truth', [10, 0.75, 0.3], ...
                     'log_likelihood', @(x) sum(log(density(x))));
end
