function panels = histogram_panels(histograms, models, groups, experiments, channels)
    % HISTOGRAM_PANELS A panel for each output that the samples of the chosen experiments saw in the chosen channels.
    %   Each has its experiment, a title and a label, and its items: the places among that experiment's HISTOGRAMS
    %   of one for each choice.

    panels = struct('experiment', {}, 'items', {}, 'title', {}, 'x_label', {});
    for k = experiments(~cellfun(@isempty, histograms(experiments)))
        own = [histograms{k}{:}];
        [subjects, ~, subject] = unique([own.column; max([own.givenColumn], 0)]', 'rows');
        [times, title] = deal(models{k}.time, groups{k});
        if isempty(title) && numel(models) > 1
            title = sprintf('Experiment %d', k);
        end
        for row = find(ismember(ceil(subjects(:, 1) / numel(times)), channels))'
            [output, channel] = ind2sub([numel(times), models{k}.channels], subjects(row, 1));
            label = sprintf('Column %d', subjects(row, 1));
            if ~isequal(times(:)', 0:numel(times) - 1)
                label = swarmfit.internal.drawing.channel_label(channel, models{k}.channels);
                label = sprintf('%s at time %g', label, times(output));
            end
            panels(end + 1) = struct('experiment', k, 'items', find(subject(:) == row)', 'title', title, ...
                                     'x_label', label); %#ok<AGROW>
        end
    end
end
