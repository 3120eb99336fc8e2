% Reads two files, averages the beats, fits the mean beat and saves the figure as fit_recording.png. Both files are
% simulated. The beats are the default filament's response to that calcium, upside down, with drift and noise.

folder = fileparts(mfilename('fullpath'));
calcium = swarmfit.readtrace(fullfile(folder, 'simulated_calcium.csv'));
train = swarmfit.readtrace(fullfile(folder, 'simulated_train.csv'));
[beat, se] = swarmfit.beats(train, 'Stimulus', 600, 'Window', [0, 400]);
model = swarmfit.filament('Calcium', calcium, 'Time', beat(:, 1));

% One twitch cannot determine 12 parameters, so only g is free.
% Standard errors from a few beats are imprecise, so Sigma pools them over all times.
fixed = model.defaults;
fixed(strcmp(model.names, 'g')) = NaN;
result = swarmfit.fit(model, beat(:, 2), 'Sigma', sqrt(mean(se.^2)), 'Scale', 'fit', 'Offset', 'fit', ...
                      'Fixed', fixed, 'Budget', 100000, 'FinalRepetitions', 50000, 'Seed', 1, 'Plot', false);
swarmfit.plot(result, 'fit_recording.png');
