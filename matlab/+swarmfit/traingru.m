function [net, info] = traingru(varargin)
    % TRAINGRU Train a gated recurrent network on sequences.
    %
    %   NET = swarmfit.traingru(X, Y) learns to predict row i of Y from sequence i of X.
    %   X is sequences x steps x features, or a cell of steps x features matrices, whose
    %   lengths may differ. The network is GRU layers with a linear head, as in PyTorch.
    %
    %   [NET, INFO] = swarmfit.traingru(X, Y, NAME, VALUE, ...) takes these options.
    %
    %   The network
    %   HiddenUnits    In each layer. Default: 64.
    %   Layers         Default: 1.
    %   OutputMode     'last' (default), or 'sequence' for an output at each step. Y is
    %                  then sequences x steps x outputs, or a cell as X is.
    %   Task           'regression' (default), or 'classification', where Y holds whole
    %                  numbers as labels. Y as a cell of texts means classification.
    %   ScaleInputs,   True (default) gives each feature and target the mean 0 and the
    %   ScaleTargets   deviation 1. NET keeps the scaling, so you use your own units.
    %   ResetGate      'after' the recurrent product (default), or 'before' it.
    %   Precision      'single' (default) or 'double'.
    %   Network        A NET to go on from. It settles all of the above, and keeps its scaling.
    %
    %   Learning
    %   Epochs         Default: 30.
    %   BatchSize      Default: 32.
    %   Optimizer      'adam' (default) or 'sgd'.
    %   LearnRate      Default: 0.001. LearnRateDecay multiplies it after each epoch.
    %   Momentum       Of SGD, or Adam's first beta. Default: 0.9.
    %   WeightDecay    Adds this times the weights to the gradient. Default: 0.
    %   GradientClip   The largest norm of a gradient. Default: Inf.
    %   Shuffle        Default: true, before each epoch.
    %   Validation     {XV, YV}, or the share of X to hold out. NET is then that of the
    %                  epoch with the lowest validation loss.
    %   Patience       Stop after so many epochs without a lower one. Default: 10.
    %   MaxTime        Seconds after which no new epoch starts. Default: Inf.
    %   Checkpoint     A file from which the same call, or one with more Epochs, goes on.
    %   Seed           Fixes the result on one machine and device. Default: drawn with rand.
    %
    %   Running
    %   Device         'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   TF32           True lets cuBLAS round the factors of large products to 11 bits.
    %   CacheSize      The MB that the data may take on the GPU. Larger data stream.
    %   Threads, Display, Plot and CheckpointInterval are those of swarmfit.fit.
    %
    %   The loss is the mean squared error of the scaled targets, or the mean
    %   cross-entropy. If it diverges, training stops with a warning and NET has the
    %   last good weights. After Ctrl-C, swarmfit.traingru('interrupted') gives the NET.
    %
    %   INFO has loss, validationLoss and epochSeconds for each epoch; keptEpoch, whose
    %   weights NET has; heldOut; exitflag (2 Patience, 1 Epochs, -3 diverged, -5 MaxTime)
    %   and message; seconds, and phaseSeconds with their split into forward, loss,
    %   backward, update and transfer; seed; device; and products, the library that multiplied.
    %
    %   Example:
    %     X = randn(400, 10, 2);
    %     Y = sum(X(:, :, 1), 2) - X(:, end, 2);
    %     net = swarmfit.traingru(X, Y, 'HiddenUnits', 16, 'LearnRate', 0.01, 'Validation', 0.2);
    %
    %   See also swarmfit.predictgru, swarmfit.savegru, swarmfit.loadgru.

    if nargin == 1 && strcmpi(varargin{1}, 'interrupted')
        [net, info] = pso_mex('gru_interrupted');
        return
    end
    varargin = cellfun(@labels_as_text, varargin, 'UniformOutput', false);
    job = pso_mex('gru_new', varargin{:});
    [handle, is_shown] = deal(job.handle, job.options.summary);
    cleanup = onCleanup(@() end_training(handle, is_shown));
    progress = swarmfit.internal.running.ProgressLine(job);
    paint = @(parts, visible) swarmfit.internal.drawing.paint_losses(job, parts, visible);
    picture = swarmfit.internal.drawing.LivePlot(job.options, paint);

    [goes_on, state] = pso_mex('gru_step', handle);
    while goes_on
        progress.update(state);
        picture.update(state);
        [goes_on, state] = pso_mex('gru_step', handle);
    end

    progress.finish();
    picture.finish();
    [net, info] = pso_mex('gru_result', handle);
    if is_shown
        fprintf('%s\n%s It took %.3g s on the %s.\n', state.line, info.message, info.seconds, upper(info.device));
    end
end

function value = labels_as_text(value)
    % MATLAB's categorical arrays, as Y or in Validation.
    if isa(value, 'categorical')
        value = names_of(value);
    elseif iscell(value) && numel(value) == 2 && isa(value{2}, 'categorical')
        value{2} = names_of(value{2});
    end
end

function names = names_of(labels)
    names = cellstr(labels);
    if ~isvector(names) || any(isnan(double(labels)))
        error('swarmfit:input:value', 'Categorical labels must be a vector with no undefined one; got %s.', ...
              swarmfit.internal.values.describe(labels));
    end
end

function end_training(handle, is_shown)
    if pso_mex('gru_free', handle) && is_shown
        fprintf('\nTraining was cut short. net = swarmfit.traingru(''interrupted'') gives the network so far.\n');
    end
end
