function [y, se, spread, info] = predict(result, varargin)
    % PREDICT What a fit's parameters predict for another experiment.
    %
    %   Y = swarmfit.predict(RESULT, MODEL) simulates MODEL with the parameters of RESULT,
    %   from swarmfit.fit. They are matched by name, and any others keep MODEL's defaults.
    %   Y has a row for each of MODEL's times or pCa values, and a column for each channel.
    %
    %   Y is the model's own output. Scale, Offset and Delay belong to a recording, and are
    %   never applied. RESULT.prediction has the fitted curves with them.
    %
    %   Y = swarmfit.predict(RESULT) does so for the fitted experiments, each in its group.
    %   With a cell of models or of groups, each output is a cell.
    %
    %   [Y, SE, SPREAD, INFO] = swarmfit.predict(..., NAME, VALUE, ...) gives more. SE is
    %   the standard error of the simulation alone. SPREAD shows what other parameter sets
    %   predict: those that fit alike may differ widely in another experiment.
    %
    %   Group   Whose values to use for parameters that were Separate: a label, or a cell.
    %   Spread  'good' (default): the sets of RESULT.goodX. Their range is no confidence
    %           interval, since the search finds only some. 'bootstrap': its samples.
    %   Ignore  Fitted parameters that MODEL may lack: their names, or true for all. Any other
    %           that it lacks is an error.
    %   Repetitions, Seed, Device and the other options of swarmfit.simulate apply too.
    %
    %   SPREAD has x, with a set in each row; y, with a page like Y for each; and low and
    %   high, like Y: the range of the good sets, or the middle 95% of the samples. It
    %   takes a simulation for each set, with the same random numbers. A set that fails is
    %   NaN, is left out of low and high, and brings a warning.
    %   INFO is that of swarmfit.simulate, with x, the parameters used, and unmatched, the
    %   names of those that kept their defaults.
    %
    %   Example:
    %     steady = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.2:5);
    %     fixed = steady.defaults;
    %     fixed(ismember(steady.names, {'kCaOn', 'kCaOff'})) = NaN;
    %     data = swarmfit.simulate(steady, steady.defaults) + 0.01 * randn(1, 11);
    %     result = swarmfit.fit(steady, data, 'Sigma', 0.01, 'Fixed', fixed, 'Plot', false);
    %     twitch = swarmfit.filament('Time', 0:50:300);
    %     [y, se, spread] = swarmfit.predict(result, twitch, 'Repetitions', 256);
    %     disp([twitch.time, spread.low, y, spread.high]);
    %
    %   See also swarmfit.fit, swarmfit.simulate, swarmfit.plot, swarmfit.export.

    if nargin < 1
        error('swarmfit:input:count', 'swarmfit.predict needs result; it is missing.');
    elseif swarmfit.internal.is_comparison(result)
        error('swarmfit:result:invalid', ['result must be a result of swarmfit.fit; got a comparison. ' ...
                                          'Fit with Separate to predict for each group.']);
    elseif ~all(isfinite(result.x))
        error('swarmfit:result:failed', 'result must have parameters; got a fit that failed. %s', result.message);
    end
    [models, groups] = deal(result.model, result.group);
    if nargin > 1 && ~is_options(varargin{1})
        [models, groups] = deal(varargin{1}, '');
        varargin(1) = [];
    end
    own = {'Group', 'Spread', 'Ignore'};
    forwarded = {'Repetitions', 'FirstRepetition', 'Seed', 'Device', 'Devices', 'BlockSize', 'Streams', 'Threads'};
    options = swarmfit.internal.options.named_options('swarmfit.predict', [own, forwarded], varargin);
    if ~isempty(options.Group)
        groups = options.Group;
    end
    [sets, tail] = other_sets(result, options.Spread);
    [models, groups, in_cells] = paired(models, groups);
    points = cell(size(models));
    unmatched = points;
    for k = 1:numel(models)
        [points{k}, unmatched{k}] = swarmfit.internal.matched_points(result, [result.x; sets], models{k}, groups{k});
        refuse_to_drop(result, models{k}, options.Ignore);
    end

    options = rmfield(options, own);
    outputs = cell(4, numel(models));
    for k = 1:numel(models)
        [means, errors, found] = swarmfit.simulate(models{k}, points{k}(1, :), options);
        warn_of_failures(found, 'The best set fails');
        [found.x, found.unmatched] = deal(points{k}(1, :), unmatched{k});
        outputs([1, 2, 4], k) = {permute(means, [2, 3, 1]); permute(errors, [2, 3, 1]); found};
        [options.Seed, options.Device] = deal(found.seed, found.device);
        if nargout > 2
            outputs{3, k} = spread_of(models{k}, points{k}(2:end, :), tail, options);
        end
    end
    if in_cells
        outputs = num2cell(outputs, 2);
    end
    [y, se, spread, info] = outputs{:};
end

function answer = is_options(value)
    answer = swarmfit.internal.values.is_text(value) || (isstruct(value) && ~isfield(value, 'format'));
end

function [sets, tail] = other_sets(result, source)
    [sets, tail] = deal(result.goodX, 0);
    if ~isempty(source) && strcmp(swarmfit.internal.options.one_of('Spread', source, {'good', 'bootstrap'}), ...
        'bootstrap')
        if isempty(result.bootstrap) || isempty(result.bootstrap.x)
            error('swarmfit:input:value', 'Spread must be ''good'' for a fit without Bootstrap; got ''bootstrap''.');
        end
        [sets, tail] = deal(result.bootstrap.x, 0.025);
    end
end

function refuse_to_drop(result, model, ignored)
    % A fit's own models may lack each other's parameters, of which the fit has warned.
    names = result.names(result.lower ~= result.upper);
    for label = swarmfit.internal.drawing.group_labels(result.group)
        is_own = startsWith(names, [label{1} '.']) & ~ismember(names, model.names);
        names(is_own) = cellfun(@(name) name(numel(label{1}) + 2:end), names(is_own), 'UniformOutput', false);
    end
    dropped = unique(names(~ismember(names, model.names)), 'stable');
    if islogical(ignored) && isscalar(ignored)
        dropped = dropped(repmat(~ignored, size(dropped)));
    elseif ischar(ignored) || iscellstr(ignored) || isa(ignored, 'string')
        dropped = dropped(~ismember(dropped, cellstr(ignored)));
    elseif ~isempty(ignored)
        error('swarmfit:input:class', 'Ignore must be true, false, or names of parameters; got %s.', ...
              swarmfit.internal.values.describe(ignored));
    end
    fitted = result.model;
    if ~iscell(fitted)
        fitted = {fitted};
    end
    if ~isempty(dropped) && ~any(cellfun(@(other) isequaln(other, model), fitted))
        error('swarmfit:predict:dropped', ...
              ['model must have every parameter that was fitted; got one without %s. The other values were fitted ' ...
               'together with these. To predict without them all the same, name them in ''Ignore''.'], ...
              swarmfit.internal.values.shortened(strjoin(dropped, ', '), 400));
    end
end

function [models, groups, in_cells] = paired(models, groups)
    if isa(groups, 'string') && ~isscalar(groups)
        groups = cellstr(groups);
    end
    in_cells = iscell(models) || iscell(groups);
    if ~iscell(models)
        models = {models};
    end
    if ~iscell(groups)
        groups = {groups};
    end
    if isempty(models)
        error('swarmfit:input:count', 'model must be one model or more; got an empty cell.');
    elseif ~isscalar(models) && ~any(numel(groups) == [1, numel(models)])
        error('swarmfit:input:count', 'Group must be one label, or one for each of the %d models; got %d.', ...
              numel(models), numel(groups));
    elseif numel(groups) > max(256, numel(models))
        error('swarmfit:input:tooLarge', 'Group must be at most 256 labels for one model; got %d.', numel(groups));
    end
    each = 1:max(numel(models), numel(groups));
    [models, groups] = deal(models(min(each, end)), groups(min(each, end)));
end

function spread = spread_of(model, points, tail, options)
    [curves, ~, info] = swarmfit.simulate(model, points, options);
    subject = sprintf('The spread leaves out %d of %d sets, which fail', nnz(info.failed), size(points, 1));
    warn_of_failures(info, subject);
    curves = permute(curves, [2, 3, 1]);
    ranked = sort(curves, 3);  % NaN comes last
    count = max(nnz(~info.failed), 1);
    outside = floor(tail * (count - 1));
    spread = struct('low', ranked(:, :, 1 + outside), 'high', ranked(:, :, count - outside), 'x', points, 'y', curves);
end

function warn_of_failures(info, subject)
    if any(info.failed)
        warning('swarmfit:predict:failed', '%s in this model: %s', subject, info.reason{find(info.failed, 1)});
    end
end
