function tables = comparison_tables(comparison)
    % COMPARISON_TABLES A comparison as a struct of tables for csv_bytes.
    %   The candidates have a row for each group after the first.

    [later, candidate] = ndgrid(2:numel(comparison.groups), 1:numel(comparison.names));
    ends = reshape(comparison.ci', 2, []);
    tables.candidates = {'name', comparison.names(candidate); 'gain', comparison.gain(candidate)
                         'gain_se', comparison.gainSE(candidate); 'group', comparison.groups(later)
                         'reference', comparison.groups(ones(size(later))); 'ratio', comparison.ratio'
                         'ci_low', ends(1, :); 'ci_high', ends(2, :)};
    names = {'verdict', 'message', 'threshold', 'fullGain', 'inflation', 'reliable', 'seed', 'device', ...
             'swarmfitVersion'};
    names = names(isfield(comparison, names));
    tables.summary = {'name', names; 'value', cellfun(@(name) comparison.(name), names, 'UniformOutput', false)};
end
