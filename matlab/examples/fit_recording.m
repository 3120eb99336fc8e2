% From raw files to a figure, which is saved as fit_recording.png. Both files are simulated: the train is the default
% filament under that calcium, upside down, with drift and noise.

folder = fileparts(mfilename('fullpath'));
calcium = swarmfit.readtrace(fullfile(folder, 'simulated_calcium.csv'));
train = swarmfit.readtrace(fullfile(folder, 'simulated_train.csv'));
[beat, se] = swarmfit.beats(train, 'Stimulus', 600, 'Window', [0, 400]);
model = swarmfit.filament('Calcium', calcium, 'Time', beat(:, 1));

% One twitch cannot determine 12 parameters, so only g is free. The errors of a few beats are rough, so they are pooled.
fixed = model.defaults;
fixed(strcmp(model.names, 'g')) = NaN;
result = swarmfit.fit(model, beat(:, 2), 'Sigma', sqrt(mean(se.^2)), 'Scale', 'fit', 'Offset', 'fit', ...
                      'Fixed', fixed, 'Budget', 100000, 'FinalRepetitions', 50000, 'Seed', 1, 'Plot', false);
swarmfit.plot(result, 'fit_recording.png');
