function panels = curve_panels(models, groups, experiments, channels)
    % CURVE_PANELS Shares out the chosen experiments and channels among panels.
    %   Experiments of one kind in the same place of their groups share a panel. Each panel has the
    %   fields of model_axes, a channel, and its members, which index MODELS.

    panels = [];
    keys = {};
    for k = experiments
        view = swarmfit.internal.drawing.model_axes(models{k});
        place = nnz(strcmp(groups(1:k), groups{k}));
        count = 1;
        if isfield(models{k}, 'channels')
            count = models{k}.channels;
        end
        for channel = channels(channels <= count)
            key = sprintf('%d %d %s %s', place, channel, view.title, view.y_label);
            known = strcmp(keys, key);
            if any(known)
                panels(known).members(end + 1) = k; %#ok<AGROW>
                panels(known).x = [panels(known).x; view.x]; %#ok<AGROW>
                continue
            end
            added = view;
            [added.members, added.channel] = deal(k, channel);
            if count > 1
                added.y_label = swarmfit.internal.drawing.channel_label(channel, count);
            end
            panels = [panels, added]; %#ok<AGROW>
            keys{end + 1} = key; %#ok<AGROW>
        end
    end
    for k = 1:numel(panels) * (numel(models) > 1)
        panels(k).title = numbered(panels(k).title, panels(k).members); %#ok<AGROW>
    end
end

function text = numbered(title, members)
    numbers = sprintf('%d, ', members(1:min(end, 4)));
    endings = {'', ', ...'};
    text = [numbers(1:end - 2), endings{1 + (numel(members) > 4)}];
    if isempty(title)
        text = ['Experiment', repmat('s', 1, ~isscalar(members)), ' ', text];
    else
        text = sprintf('%s (%s)', title, text);
    end
end
