function verdicts = calibration_comparisons(one, kind, seeds, varargin)
    % CALIBRATION_COMPARISONS The verdicts of default comparisons between two equal groups, one for each seed.
    %   Further arguments are options of the comparison.

    verdicts = cell(numel(seeds), 1);
    for k = 1:numel(seeds)
        data = {calibration_data(one, kind, 2 * seeds(k)), calibration_data(one, kind, 2 * seeds(k) + 1)};
        table = swarmfit.compare(one.model, data, 'Group', {'first', 'second'}, 'Seed', seeds(k), 'Display', 'off', ...
                                 varargin{:});
        verdicts{k} = table.verdict;
    end
end
