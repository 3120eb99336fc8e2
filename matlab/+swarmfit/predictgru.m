function [outputs, state, info] = predictgru(varargin)
    % PREDICTGRU Apply a trained network to new sequences.
    %
    %   Y = swarmfit.predictgru(NET, X) takes X in the forms of swarmfit.traingru. Y has the form
    %   and units of the training targets, so a classifier returns labels. Y is single if X is.
    %
    %   [Y, STATE, INFO] = swarmfit.predictgru(NET, X, NAME, VALUE, ...) also returns the
    %   network's state after each sequence, as sequences x hidden units x layers.
    %
    %   State      An earlier STATE to continue from, so that you can process a recording in pieces.
    %              Default: zeros.
    %   BatchSize  The most sequences to process at once. Default: enough to keep the device busy.
    %   Device     'auto' (default: the faster), 'cpu' or 'gpu'.
    %   Threads    The most CPU threads to use. Default: all cores.
    %   TF32       If true, large matrix products on the GPU may round their inputs to 11 bits, for
    %              speed. Default: false.
    %   CacheSize  The GPU memory for one chunk of the data, in MB. Default: 256 MiB.
    %   Seed       Accepted, but has no effect.
    %
    %   INFO.device names the device that ran. For a classifier, INFO.probabilities has an output
    %   for each of NET.classes.
    %
    %   Example:
    %     X = randn(200, 12);
    %     net = swarmfit.traingru(X, cumsum(X, 2), 'OutputMode', 'sequence', 'HiddenUnits', 8);
    %     [early, state] = swarmfit.predictgru(net, X(:, 1:5));
    %     late = swarmfit.predictgru(net, X(:, 6:end), 'State', state);
    %
    %   See also swarmfit.traingru, swarmfit.loadgru.

    if nargout < 2
        outputs = pso_mex('predictgru', varargin{:});
    else
        [outputs, state, info] = pso_mex('predictgru', varargin{:});
    end
end
