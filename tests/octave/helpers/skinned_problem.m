function problem = skinned_problem()
    % SKINNED_PROBLEM Relative force and ktr of permeabilised mouse ventricle, with their error bars.
    %   docs/performance.md credits the file. The tenth force is 1 by definition.
    stored = load(fullfile(getenv('SWARMFIT_DATA'), 'twitch', 'fitted_mouse_LV_1.mat'));
    levels = double(stored.pCa(:));
    problem.model = {swarmfit.filament('Protocol', 'pca', 'pCa', levels(1:9), 'Normalize', levels(10)), ...
                     swarmfit.filament('Protocol', 'ktr', 'pCa', levels)};
    problem.data = {stored.data_relf(1:9, 1), stored.data_ktr(:, 1)};
    problem.sigma = {stored.data_relf(1:9, 2), stored.data_ktr(:, 2)};
    problem.options = {'Sigma', problem.sigma};
end
