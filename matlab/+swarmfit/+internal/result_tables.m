function tables = result_tables(result)
    % RESULT_TABLES A fit's result as a struct of tables for csv_bytes.
    tables = struct('parameters', {parameters(result)}, 'curves', {curves(result)}, 'sets', {sets(result)}, ...
                    'profiles', {profiles(result)}, 'summary', {summary(result)});
end

function table = parameters(result)
    [by_profile, by_bootstrap] = deal(NaN(size(result.ci)));
    for profile = [result.profiles{:}]
        by_profile(find(strcmp(result.names, profile.name), 1), :) = profile.ci;
    end
    if ~isempty(result.bootstrap)
        by_bootstrap = result.bootstrap.ci;
    end
    table = {'name', result.names; 'value', result.x; 'ci_low', result.ci(:, 1); 'ci_high', result.ci(:, 2)
             'status', result.status; 'lower', result.lower; 'upper', result.upper; 'log10', result.log10
             'profile_low', by_profile(:, 1); 'profile_high', by_profile(:, 2)
             'bootstrap_low', by_bootstrap(:, 1); 'bootstrap_high', by_bootstrap(:, 2)};
end

function table = curves(result)
    experiments = swarmfit.internal.drawing.experiments_of(result);
    blocks = cell(numel(experiments), 1);
    for k = 1:numel(experiments)
        one = experiments(k);
        view = swarmfit.internal.drawing.model_axes(one.model);
        [x, channel] = ndgrid(view.x, 1:size(one.data, 2));
        time_and_pca = NaN(numel(x), 2);
        time_and_pca(:, 1 + isempty(one.model.time)) = x(:);
        y = one.prediction(:);
        blocks{k} = [repmat(k, size(y)), channel(:), time_and_pca, one.data(:), one.sigma(:), y, ...
                     one.predictionSE(:), y - one.band(:), y + one.band(:), one.data(:) - y];
    end
    values = vertcat(blocks{:});
    titles = {'experiment', 'channel', 'time_ms', 'pCa', 'data', 'sigma', 'prediction', 'prediction_se', ...
              'band_low', 'band_high', 'residual'};
    table = [titles; num2cell(values, 1)]';
    groups = {experiments.group};
    table = [table(1, :); {'group', groups(values(:, 1))}; table(2:end, :)];
end

function table = sets(result)
    if numel(result.goodCost) ~= size(result.goodX, 1)
        error('swarmfit:result:invalid', 'result.goodCost must have a value for each of %d rows of goodX; got %d.', ...
              size(result.goodX, 1), numel(result.goodCost));
    end
    values = [result.goodCost, result.goodX];
    sources = [{'best'}; repmat({'good'}, size(values, 1) - 1, 1)];
    if ~isempty(result.bootstrap)
        count = size(result.bootstrap.x, 1);
        values = [values; NaN(count, 1), result.bootstrap.x];
        sources = [sources; repmat({'bootstrap'}, count, 1)];
    end
    table = [{'source', 'cost'}, result.names; {sources}, num2cell(values, 1)]';
end

function table = profiles(result)
    [names, values] = deal({}, zeros(0, 3));
    for profile = [result.profiles{:}]
        count = numel(profile.values);
        names = [names; repmat({profile.name}, count, 1)]; %#ok<AGROW>
        values = [values; profile.values(:), profile.chi2(:), repmat(profile.threshold, count, 1)]; %#ok<AGROW>
    end
    table = {'name', names; 'value', values(:, 1); 'chi2_rise', values(:, 2); 'threshold', values(:, 3)};
end

function table = summary(result)
    names = {'cost', 'costSE', 'chi2', 'dof', 'pValue', 'lackOfFit', 'correlatedResiduals', 'reliable', ...
             'exitflag', 'message', 'method', 'totalRepetitions', 'failedFraction', 'seed', 'device', ...
             'swarmfitVersion'};
    names = names(isfield(result, names));
    values = cellfun(@(name) result.(name), names, 'UniformOutput', false);
    for k = 1:numel(result.scale)
        names = [names, strcat({'scale', 'offset', 'delay'}, sprintf('_%d', k))]; %#ok<AGROW>
        values = [values, {result.scale(k), result.offset(k), result.delay(k)}]; %#ok<AGROW>
    end
    notes = reshape(result.notes, 1, []);
    table = {'name', [names, repmat({'note'}, size(notes))]; 'value', [values, notes]};
end
