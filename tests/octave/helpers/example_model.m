function [model, p] = example_model(name, varargin)
    % EXAMPLE_MODEL One of the example models, with a usual point. Later options replace its own.
    switch name
        case 'ornstein_uhlenbeck'
            p = [0.05, 2, 0.5, 0];
            options = {'Parameters', {'rate', 'level', 'noise', 'start'}, 'Time', 0:100};
        case 'gene_expression'
            p = [2, 0.2, 1, 0.05];
            options = {'Parameters', {'km', 'gm', 'kp', 'gp'}, 'Time', 0:2:60, 'Channels', 2};
        case 'ion_channel'
            p = [0.2, 0.1, 25, 0.02, -80];
            options = {'Parameters', {'opening', 'closing', 'slope', 'conductance', 'reversal'}, ...
                       'Input', [2, -30; 2.001, 20], 'Time', 0:0.5:20, 'Channels', 2};
        case 'super_relaxed'
            filament = swarmfit.filament();
            p = [filament.defaults, 0.005, 0.01];
            options = {'Parameters', [filament.names, {'parking', 'leaving'}], 'Input', filament.calcium, ...
                       'Time', 0:10:500, 'Channels', 2};
    end
    file = fullfile(fileparts(which('pso_mex')), 'examples', 'models', [name '.cu']);
    model = swarmfit.model(file, options{:}, varargin{:});
end
