function parts = fit_figure(job, histograms, visible)
    % FIT_FIGURE Lays out the live picture of a fit: its first six panels, a lone input, and the cost.
    %   PARTS has the figure and the lines that change. Each of its curves has a handle, and shows these
    %   rows of this channel of this experiment. For samples, the channel is a place among its HISTOGRAMS.

    has_curves = cellfun(@isempty, histograms);
    curves = swarmfit.internal.drawing.curve_panels(job.models, job.groups, find(has_curves), 1:4);
    samples = swarmfit.internal.drawing.histogram_panels(histograms, job.models, job.groups, find(~has_curves), 1:1024);
    panels = [reshape(num2cell(curves), 1, []), reshape(num2cell(samples), 1, [])];
    panels = panels(1:min(end, 6));
    [driver, driver_labels] = input_of(job.models(has_curves & all(has_curves)));
    across = 1 + (numel(panels) > 3 && isempty(driver));
    down = ceil(numel(panels) / across);
    pitch = max(330 + 130 * isempty(driver), 190 * down) / down;
    height = 46 + pitch * down + 130 * ~isempty(driver);
    parts.figure = swarmfit.internal.drawing.new_figure(visible, height);
    place = @(box) swarmfit.internal.drawing.from_top(parts.figure, box);
    panel = @(box, varargin) swarmfit.internal.drawing.panel(parts.figure, place(box), varargin{:});
    key = {'Measurement', [1, 0, 0], 'dot'; 'Model', [0, 0, 1], 'line'};
    labels = swarmfit.internal.drawing.group_labels(job.groups);
    if ~any(has_curves)
        colour = swarmfit.internal.drawing.choice_colours(1);
        key = {'Samples', 0.7 + 0.3 * colour, 'band'; 'Model', colour, 'line'};
    elseif numel(labels) > 1
        key(:, 2) = {[0, 0, 0]};
        for label = labels
            key(end + 1, :) = {label{1}, swarmfit.internal.drawing.group_colour(labels, label{1}), 'band'}; %#ok<AGROW>
        end
    end
    swarmfit.internal.drawing.key_strip(parts.figure, 6, key);

    curves = {};
    width = (610 + 60 * (across - 1)) / across;
    for k = 1:numel(panels)
        view = panels{k};
        box = [80 + width * mod(k - 1, across), 52 + pitch * floor((k - 1) / across), width - 80, pitch - 74];
        if isfield(view, 'items')
            curves{end + 1} = draw_samples(panel(box, view.x_label, 'Share of the rows'), view, histograms); %#ok<AGROW>
            continue
        end
        output = panel(box, view.x_label, view.y_label, 'XDir', view.direction);
        span = swarmfit.internal.drawing.span_axis(output, 'X', [view.x; driver(1:min(end, 1))']);
        swarmfit.internal.drawing.heading(output, view.title);
        for member = view.members
            curves{end + 1} = draw_experiment(output, job, member, view.channel); %#ok<AGROW>
        end
    end
    parts.curves = [curves{:}];

    if ~isempty(driver)
        below = panel([80, height - 140, width - 80, 84], driver_labels{:});
        swarmfit.internal.drawing.span_axis(below, 'X', [view.x; driver(1)]);
        driver = driver(1:min(end, nnz(driver(:, 1) < span(2)) + 1), 1:min(end, 5));
        swarmfit.internal.drawing.span_axis(below, 'Y', driver(:, 2:end));
        for channel = 2:size(driver, 2)
            line(driver(:, 1), driver(:, channel), 'Parent', below, 'Color', [0, 1, 1] / (channel - 1), 'LineWidth', 2);
        end
    end

    left = 90 + width * across;
    parts.cost = panel([left, 52, 935 - left, height - 108 - 12 * isempty(driver)], 'Iteration', 'Best cost');
    parts.history = line([1, 2], [NaN, NaN], 'Parent', parts.cost, 'Color', 'k', 'LineWidth', 1.5);
    parts.lines = [parts.curves.handle, parts.history];
end

function curve = draw_experiment(parent, job, member, channel)
    [data_colour, model_colour] = deal([1, 0, 0], [0, 0, 1]);
    if numel(unique(job.groups)) > 1
        [data_colour, model_colour] = deal(swarmfit.internal.drawing.group_colour(job.groups, job.groups{member}));
    end
    view = swarmfit.internal.drawing.model_axes(job.models{member});
    [x, order] = sort(view.x);
    swarmfit.internal.drawing.dots(parent, x, job.data{member}(order, channel), data_colour, 3);
    markers = {'none', '+'};
    handle = line(x, NaN(size(x)), 'Parent', parent, 'Color', model_colour, 'LineWidth', 1.5, ...
                  'Marker', markers{1 + isscalar(x)});
    curve = struct('handle', handle, 'experiment', member, 'channel', channel, 'rows', order);
end

function curves = draw_samples(parent, view, histograms)
    swarmfit.internal.drawing.heading(parent, view.title);
    handles = swarmfit.internal.drawing.draw_histograms(parent, histograms{view.experiment}(view.items));
    curves = struct('handle', num2cell(handles), 'experiment', view.experiment, 'channel', num2cell(view.items), ...
                    'rows', []);
end

function [driver, labels] = input_of(models)
    % Empty unless there is one experiment, and something drives it.
    [driver, labels] = deal([], {'Time', 'Input'});
    if isscalar(models) && strcmp(models{1}.kind, 'filament')
        [driver, labels] = deal(models{1}.calcium, {'Time (ms)', 'Calcium (\muM)'});
    elseif isscalar(models)
        driver = models{1}.input;
    end
end
