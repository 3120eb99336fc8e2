% Choices and reaction times of 400 simulated trials, under a diffusion whose bound collapses. It has no closed form.
file = fullfile(fileparts(which('pso_mex')), 'examples', 'models', 'collapsing_bound.cu');
model = swarmfit.model(file, 'Parameters', {'drift', 'bound', 'collapse', 'delay'}, 'Outputs', 2, ...
                       'Lower', [-5, 0.3, 0.1, 0], 'Upper', [5, 3, 5, 1], 'Precision', 'single');
trials = swarmfit.simulate(model, [1.2, 1, 0.6, 0.3], 'Raw', true, 'Repetitions', 400, 'Seed', 1);
trials = squeeze(trials)';  % a row for each trial: its choice and its time
result = swarmfit.fit(model, trials, 'Observed', 'samples', 'Seed', 2);
swarmfit.plot(result, 'decisions.png');
