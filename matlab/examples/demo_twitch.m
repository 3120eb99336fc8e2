% Fits three rates of the thin filament to a simulated twitch, and saves the plot as demo_twitch.png.
%
% The force file holds the default parameters' twitch, times 800 and plus 20, with noise of 1.5.

folder = fileparts(mfilename('fullpath'));
calcium = swarmfit.readtrace(fullfile(folder, 'simulated_calcium.csv'));
force = swarmfit.readtrace(fullfile(folder, 'simulated_force.csv'));
model = swarmfit.filament('Calcium', calcium, 'Time', force(:, 1));

fixed = model.defaults;
fixed(ismember(model.names, {'kCaOff', 'f', 'g'})) = NaN;

result = swarmfit.fit(model, force(:, 2), 'Fixed', fixed, 'Scale', 800, 'Offset', 'fit', ...
                      'SwarmSize', 14, 'MaxIterations', 20, 'Repetitions', 768, 'Seed', 1, ...
                      'FinalRepetitions', 16384, 'Plot', 'demo_twitch.png');
