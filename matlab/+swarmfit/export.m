function varargout = export(result, file, varargin)
    % EXPORT Write the result of a fit or of a comparison as CSV tables.
    %
    %   swarmfit.export(RESULT, 'fit.csv') writes a result of swarmfit.fit in five files:
    %
    %   fit.csv           parameters: values, 95% intervals, status and bounds.
    %   fit_curves.csv    Each experiment's data, Sigma, prediction, band and residuals.
    %   fit_sets.csv      The good parameter sets, and any bootstrap samples.
    %   fit_profiles.csv  The profiles; only its titles if there are none.
    %   fit_summary.csv   Cost, chi-square, scale, offset, delay, seed, and the notes that
    %                     say how far the intervals can be trusted.
    %
    %   For a result of swarmfit.compare it writes the candidates, with their gains and
    %   ratios, and the summary, with the verdict.
    %
    %   swarmfit.export(RESULT, FILE, 'Table', NAME) writes only that table, in FILE itself:
    %   'parameters', 'curves', 'sets', 'profiles', 'summary' or 'candidates'.
    %
    %   All of the files are written, or none. Tables that swarmfit wrote earlier are replaced.
    %   Any other file of such a name is an error, unless you give 'Overwrite', true.
    %
    %   FILES = swarmfit.export(...) returns the names of the files in a cell.
    %
    %   The files are UTF-8, with commas and decimal points. Numbers read back to the same
    %   bits, and NaN is an empty cell. Text that starts with =, +, - or @ gets a leading
    %   apostrophe, so that a spreadsheet does not take it for a formula.
    %
    %   Example:
    %     model = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.2:5);
    %     data = swarmfit.simulate(model, model.defaults) + 0.01 * randn(1, 11);
    %     fixed = model.defaults;
    %     fixed(strcmp(model.names, 'kCaOff')) = NaN;
    %     result = swarmfit.fit(model, data, 'Sigma', 0.01, 'Fixed', fixed, 'Plot', false);
    %     files = swarmfit.export(result, 'simulated_fit.csv')
    %
    %   See also swarmfit.fit, swarmfit.compare, swarmfit.plot, swarmfit.predict.

    if nargin < 2
        names = {'result', 'file'};
        error('swarmfit:input:count', 'swarmfit.export needs result, file; %s is missing.', names{nargin + 1});
    end
    is_comparison = swarmfit.internal.is_comparison(result);
    file = swarmfit.internal.options.checked_file(file, '.csv');
    options = swarmfit.internal.options.named_options('swarmfit.export', {'Table', 'Overwrite'}, varargin);
    if is_comparison
        tables = swarmfit.internal.comparison_tables(result);
    else
        tables = swarmfit.internal.result_tables(result);
    end
    names = fieldnames(tables)';
    if ~isempty(options.Table)
        names = {swarmfit.internal.options.one_of('Table', options.Table, names)};
    end
    beside = @(name) [file(1:end - 4), '_', name, file(end - 3:end)];
    files = [{file}, cellfun(beside, names(2:end), 'UniformOutput', false)];
    contents = cellfun(@(name) swarmfit.internal.csv_bytes(tables.(name)), names, 'UniformOutput', false);
    pso_mex('write_files', files, contents, options.Overwrite);
    varargout = repmat({files}, 1, min(nargout, 1));
end
