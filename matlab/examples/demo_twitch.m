% Fits all 12 parameters of the thin filament to a simulated twitch, and saves the plot as demo_twitch.png.
%
% The force was simulated with the default parameters, multiplied by 800 and offset by 20, with noise of 1.5. The fit
% recovers that curve but not those parameters, because one twitch does not determine them.

folder = fileparts(mfilename('fullpath'));
calcium = swarmfit.readtrace(fullfile(folder, 'simulated_calcium.csv'));
force = swarmfit.readtrace(fullfile(folder, 'simulated_force.csv'));
model = swarmfit.filament('Calcium', calcium, 'Time', force(:, 1));

result = swarmfit.fit(model, force(:, 2), 'Scale', 'fit', 'Offset', 'fit', 'Seed', 1, 'Budget', 1000000, ...
                      'Plot', 'demo_twitch.png');
