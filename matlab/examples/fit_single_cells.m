% mRNA counts of 1,000 simulated cells under the telegraph model. Their mean alone could not tell the three rates apart.
file = fullfile(fileparts(which('pso_mex')), 'examples', 'models', 'telegraph.cu');
model = swarmfit.model(file, 'Parameters', {'on', 'off', 'transcription'}, 'Time', 8, ...
                       'Lower', [0.05, 0.05, 1], 'Upper', [10, 10, 300], 'Log10', true);
counts = swarmfit.simulate(model, [0.6, 1.2, 30], 'Raw', true, 'Repetitions', 1000, 'Seed', 1);
result = swarmfit.fit(model, counts(:), 'Observed', 'samples', 'Seed', 2);
swarmfit.plot(result, 'single_cells.png');
