function view = model_axes(model)
    % MODEL_AXES Where a model's outputs lie, and what a picture calls them.
    %   Only the filament's units and quantities are known.
    view = struct('x', model.time(:), 'x_label', 'Time', 'direction', 'normal', 'y_label', 'Output', 'title', '');
    if ~strcmp(model.kind, 'filament')
        return
    end
    titles = struct('twitch', 'Twitch', 'pca', 'Steady force', 'restretch', 'Restretch', 'ktr', 'Rate of recovery');
    view.title = titles.(lower(model.protocol));
    [view.x_label, view.y_label] = deal('Time (ms)', 'Force');
    if strcmpi(model.protocol, 'ktr')
        view.y_label = 'ktr (1/s)';
    elseif isfield(model, 'normalize') && ~isempty(model.normalize)
        view.y_label = 'Relative force';
    end
    if isempty(model.time)
        [view.x, view.x_label, view.direction] = deal(model.pCa(:), 'pCa', 'reverse');
    end
end
