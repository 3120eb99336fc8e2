function [data, model] = steady_data(seed, varargin)
    % STEADY_DATA A simulated force-pCa curve with noise of 0.005. It is exact, so its fits take little time.
    %   Further arguments are names of parameters, each with a factor on its default.
    model = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.2:4.6, 'Units', 6);
    p = model.defaults;
    for k = 1:2:numel(varargin)
        own = strcmp(model.names, varargin{k});
        p(own) = p(own) * varargin{k + 1};
    end
    randn('state', seed);
    data = swarmfit.simulate(model, p)' + 0.005 * randn(13, 1);
end
