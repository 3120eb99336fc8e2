function view = model_axes(model)
    % MODEL_AXES Where a model's outputs lie, and what a picture calls them.
    view = struct('x', model.time(:), 'x_label', 'Time (ms)', 'direction', 'normal', 'y_label', 'Output', 'title', '');
    if ~strcmp(model.kind, 'filament')
        return
    end
    titles = struct('twitch', 'Twitch', 'pca', 'Steady force', 'restretch', 'Restretch', 'ktr', 'Rate of recovery');
    view.title = titles.(lower(model.protocol));
    view.y_label = 'Force';
    if strcmpi(model.protocol, 'ktr')
        view.y_label = 'ktr (1/s)';
    elseif isfield(model, 'normalize') && ~isempty(model.normalize)
        view.y_label = 'Relative force';
    end
    if isempty(model.time)
        [view.x, view.x_label, view.direction] = deal(model.pCa(:), 'pCa', 'reverse');
    end
end
