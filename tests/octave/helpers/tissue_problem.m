function problem = tissue_problem()
    % TISSUE_PROBLEM The mean beat of an engineered tissue, under a measured calcium transient.
    %   The two come from different preparations, so this tests software and not physiology.
    %   docs/performance.md credits the files.

    folder = fullfile(getenv('SWARMFIT_DATA'), 'twitch');
    calcium = swarmfit.readtrace(fullfile(folder, 'nd_ca.csv'), 'TimeUnit', 's');
    train = swarmfit.readtrace(fullfile(folder, 'new_A1_tsv.tsv'), 'TimeUnit', 0.01);

    force = -train(:, 2);
    level = mean(interp1(linspace(0, 100, numel(force)), sort(force), [10, 99]));
    rises = 1 + find(force(1:end - 1) < level & force(2:end) >= level);
    rises = rises(rises > 15 & rises + 54 <= numel(force));
    assert(numel(rises) == 11, 'Found %d whole beats, expected 11.', numel(rises));
    beat = mean(force(rises' + (-15:54)'), 2);

    problem.data = (beat - min(beat)) / (max(beat) - min(beat));
    problem.model = swarmfit.filament('Calcium', calcium(1:901, :), 'Time', 0:10:690);
    problem.options = {'Scale', 'fit', 'Offset', 'fit', 'Delay', [-150, 150]};
end
