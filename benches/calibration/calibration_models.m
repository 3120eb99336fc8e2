function models = calibration_models(chosen)
    % CALIBRATION_MODELS Some models of the calibration benchmark, with their true values and curves.
    %   CHOSEN is a cell of names, or a function of whether a model is random and whether it is held out.
    %   Those that are held out played no part in choosing the constants of the search or of the intervals.

    % A file, the name in it, the times, the channels, the true values, the bounds, and whether it is held out.
    table = {'curves', 'decay', 0:2:100, 1, [2, 0.05], [0, 0; 100, 10], false
             'curves', 'michaelis_menten', 0.5:0.5:12, 1, [5, 2], [0, 0; 1e3, 1e3], false
             'curves', 'dose_response', -4:0.25:4, 1, [0.2, 1, 0.5, 1.5], [-5, 0, -4, 0; 5, 50, 4, 20], false
             'curves', 'logistic_growth', 0:29, 1, [500, 20, 0.35], [1, 0.1, 0; 1e5, 1e3, 10], false
             'curves', 'damped_oscillator', 0:0.1:12, 1, [1.2, 1, 0.3, 4], [-10, 0, 0, 0; 10, 100, 10, 30], false
             'curves', 'two_relaxations', 0:0.5:60, 1, [3, 2, 2, 25], [0, 0.1, 0, 8; 100, 8, 100, 1e3], false
             'curves', 'spectral_peak', 1:200, 1, [1, 4, 120, 8], [-50, 0, 0, 0.5; 50, 500, 200, 100], false
             'equations', 'Epidemic', 1:40, 1, [0.6, 0.2], [0, 0; 5, 5], false
             'equations', 'Reactions', 0.5:0.5:15, 2, [0.4, 0.15, 2], [0, 0, 0; 10, 10, 100], false
             'curves', 'oral_dose', 0.5:0.5:24, 1, [10, 0.15, 1], [0, 0, 0; 1e3, 10, 50], true
             'curves', 'photobleaching', 0:99, 1, [0.3, 0.6, 10], [0, 0, 0; 2, 2, 1e4], true
             'curves', 'gompertz', 0:3:90, 1, [1500, 4, 0.06], [0, 0, 0; 1e6, 100, 5], true
             'curves', 'seasons', 1:300, 1, [12, 8, 0.5236, 1], [-100, 0, 0, -1; 100, 100, 3, 4], true
             'equations', 'PredatorAndPrey', 0.5:0.5:20, 2, [0.55, 0.028, 0.8, 0.024], ...
             [0.05, 0.002, 0.05, 0.002; 3, 0.3, 3, 0.3], true
             'reactions', 'Transcription', 1:30, 1, [8, 0.15], [0.5, 0.01; 50, 2], false
             'reactions', 'Outbreak', 1:20, 1, [1.2, 0.35], [0.3, 0.05; 5, 2], false
             'reactions', 'Colony', 0.5:0.5:12, 1, [0.6, 100], [0.05, 20; 3, 500], false
             'steps', 'Bead', 0.25:0.25:10, 1, [0.7, 2], [0.05, 0.1; 10, 8], false
             'steps', 'Patch', 0.2:0.2:6, 1, [0.6, 0.3], [0.02, 0.01; 20, 20], false
             'reactions', 'Expression', 1:25, 2, [4, 0.25, 0.5], [0.3, 0.02, 0.03; 20, 3, 3], true
             'reactions', 'Dimerisation', 0.2:0.2:5, 1, [0.4, 0.25], [0.02, 0.01; 5, 5], true
             'steps', 'Price', 0.25:0.25:10, 1, 0.2, [0.005; 1], true
             'steps', 'Allele', 1:50, 1, [0.2, 0.03], [0.02, 0.001; 1, 0.2], true};
    random_files = {'reactions', 'steps'};
    if iscell(chosen)
        table = table(ismember(table(:, 2), chosen), :);
    else
        table = table(arrayfun(chosen, ismember(table(:, 1), random_files), [table{:, end}]'), :);
    end
    macros = struct('curves', 'CURVE', 'equations', 'SYSTEM', 'reactions', 'NETWORK', 'steps', 'PROCESS');
    models = cell(1, size(table, 1));
    for k = 1:numel(models)
        [file, name, times, channels, truth, bounds] = table{k, 1:6};
        is_random = any(strcmp(file, random_files));
        parameters = arrayfun(@(j) sprintf('p%d', j), 1:numel(truth), 'UniformOutput', false);
        model = swarmfit.model(fullfile(fileparts(mfilename('fullpath')), [file '.cu']), 'Parameters', parameters, ...
                               'Time', times, 'Channels', channels, 'Lower', bounds(1, :), 'Upper', bounds(2, :), ...
                               'Log10', is_random, 'Define', struct(macros.(file), name));
        [curve, slopes] = curve_and_slopes(model, truth, is_random);
        models{k} = struct('name', name, 'model', model, 'truth', truth, 'curve', curve, 'slopes', slopes);
    end
    models = [models{:}];
end

function [curve, slopes] = curve_and_slopes(model, truth, is_random)
    % The mean at the true values, with a column for each channel, and its Jacobian by central differences.
    [repetitions, step] = deal([1, 1], 1e-5);
    if is_random
        [repetitions, step] = deal([4e5, 2e4], 0.1);
    end
    curve = reshape(swarmfit.simulate(model, truth, 'Repetitions', repetitions(1), 'Seed', 1), numel(model.time), []);
    beside = @(sign) swarmfit.simulate(model, truth + sign * step * full(diag(truth)), 'Repetitions', ...
                                       repetitions(2), 'Seed', 2);
    slopes = reshape(beside(1) - beside(-1), numel(truth), [])' ./ (2 * step * truth);
end
