function varargout = plot(result, varargin)
    % PLOT Draw the result of a fit or of a comparison.
    %
    %   swarmfit.plot(RESULT) draws a result of swarmfit.fit:
    %   - each experiment's data, with bars of one Sigma, its fit and the fit's 95% band;
    %   - the residuals, data less fit, over Sigma where that was given;
    %   - the best cost by iteration, with the final cost dashed;
    %   - each free parameter within its bounds, with its interval and the other good
    %     sets. An open circle is a value that the data do not determine;
    %   - any profiles.
    %   Like experiments in the same place of their groups share a panel. For a result of
    %   swarmfit.compare it draws the gains against the threshold, and the ratios.
    %
    %   swarmfit.plot(RESULT, FILE) also saves the picture in the .png FILE, display or not.
    %
    %   FIGURE = swarmfit.plot(...) returns the figure, which is hidden without a display.
    %
    %   swarmfit.plot(..., NAME, VALUE, ...) takes these options:
    %
    %   Experiments,  The numbers of those to show. Default: all. Up to 12 panels are drawn.
    %   Channels
    %   Parameters    The names of those to show, such as 'g' or 'wt.g'. Default: all free
    %                 ones. Up to 40 are drawn, and 12 profiles.
    %   Resolution    Of FILE, in dots an inch, from 50 to 600. Default: 200.
    %
    %   Example:
    %     model = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.2:5);
    %     data = swarmfit.simulate(model, model.defaults) + 0.01 * randn(1, 11);
    %     fixed = model.defaults;
    %     fixed(ismember(model.names, {'kCaOff', 'g'})) = NaN;
    %     result = swarmfit.fit(model, data, 'Sigma', 0.01, 'Fixed', fixed, 'Plot', false);
    %     swarmfit.plot(result, 'simulated_fit.png');
    %
    %   See also swarmfit.fit, swarmfit.compare, swarmfit.export, swarmfit.predict.

    if nargin < 1
        error('swarmfit:input:count', 'swarmfit.plot needs result; it is missing.');
    end
    is_comparison = swarmfit.internal.is_comparison(result);
    file = '';
    % No option's name has a dot.
    if nargin > 1 && swarmfit.internal.values.is_text(varargin{1}) && any(char(varargin{1}) == '.')
        file = swarmfit.internal.options.checked_file(varargin{1}, '.png');
        varargin(1) = [];
    end
    known = [{'Parameters', 'Resolution'}, repmat({'Experiments', 'Channels'}, 1, ~is_comparison)];
    options = swarmfit.internal.options.named_options('swarmfit.plot', known, varargin);
    resolution = whole_numbers('Resolution', options.Resolution, [50, 600], 200);
    if ~isscalar(resolution)
        error('swarmfit:input:shape', 'Resolution must be one number; got %s.', ...
              swarmfit.internal.values.describe(options.Resolution));
    end
    if is_comparison
        shown = by_name(options.Parameters, result.names, {}, true(size(result.names)));
        draw = @(visible) swarmfit.internal.drawing.comparison_figure(result, shown, visible);
    else
        chosen = choices(result, options);
        draw = @(visible) swarmfit.internal.drawing.result_figure(result, chosen, visible);
    end

    if swarmfit.internal.drawing.has_display()
        handle = draw('on');
    elseif nargout == 0 && isempty(file)
        warning('swarmfit:plot:noDisplay', 'There is no display. swarmfit.plot(result, ''fit.png'') saves a picture.');
        return
    else
        handle = draw('off');
        if nargout == 0
            cleanup = onCleanup(@() close(handle));
        end
    end
    if ~isempty(file)
        swarmfit.internal.drawing.save_png(handle, file, resolution);
    end
    varargout = repmat({handle}, 1, min(nargout, 1));
end

function chosen = choices(result, options)
    experiments = swarmfit.internal.drawing.experiments_of(result);
    count = numel(experiments);
    chosen.experiments = whole_numbers('Experiments', options.Experiments, [1, count], 1:count);
    count = max(arrayfun(@(one) size(one.data, 2), experiments(chosen.experiments)));
    chosen.channels = whole_numbers('Channels', options.Channels, [1, count], 1:count);
    chosen.parameters = by_name(options.Parameters, result.names, ...
        swarmfit.internal.drawing.group_labels(result.group), result.lower < result.upper);
end

function numbers = whole_numbers(name, given, allowed, default)
    numbers = default;
    if isempty(given)
        return
    elseif ~isnumeric(given) || ~isreal(given)
        error('swarmfit:input:class', '%s must be real numbers; got %s.', name, ...
            swarmfit.internal.values.describe(given));
    end
    numbers = unique(full(double(given(:)')));
    bad = numbers(~(numbers >= allowed(1) & numbers <= allowed(2) & numbers == round(numbers)));
    if ~isempty(bad)
        error('swarmfit:input:value', '%s must be whole, from %d to %d; got %g.', name, allowed, bad(1));
    end
end

function indices = by_name(given, names, labels, is_free)
    % A parameter's own name stands for its copy in each group too.
    indices = find(is_free(:)');
    if isempty(given)
        return
    elseif isa(given, 'string')
        given = cellstr(given);
    elseif ~iscell(given)
        given = {given};
    end
    free = reshape(names(indices), 1, []);
    stems = free;
    is_copy = ismember(strtok(free, '.'), labels);
    stems(is_copy) = regexprep(free(is_copy), '^\w+\.', '');
    is_chosen = false(size(free));
    for k = 1:numel(given)
        name = swarmfit.internal.options.one_of('A name in Parameters', given{k}, [free, unique(stems(is_copy))]);
        is_chosen = is_chosen | strcmp(free, name) | strcmp(stems, name);
    end
    indices = indices(is_chosen);
end
