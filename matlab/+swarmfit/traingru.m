function [net, info] = traingru(varargin)
    % TRAINGRU Train a gated recurrent network (GRU) on sequences.
    %
    %   NET = swarmfit.traingru(X, Y) learns to predict row i of Y from sequence i of X. X is
    %   sequences x steps x features, or a cell array of steps x features matrices, whose lengths
    %   may differ. The network has GRU layers and a linear output layer, as in PyTorch.
    %
    %   [NET, INFO] = swarmfit.traingru(X, Y, NAME, VALUE, ...) takes these options.
    %
    %   The network
    %   HiddenUnits         The units in each layer. Default: 64.
    %   Layers              Default: 1.
    %   OutputMode          'last' (default), or 'sequence' for an output at each step. Y is then
    %                       sequences x steps x outputs, or a cell array if X is.
    %   Task                'regression' (default), or 'classification' with whole numbers in Y as
    %                       labels. A cell array of texts in Y implies classification.
    %   ScaleInputs         Scales each feature to mean 0 and standard deviation 1. NET keeps the
    %                       scaling, so you work in your own units. Default: true.
    %   ScaleTargets        The same for Y. Default: true.
    %   ResetGate           Whether the reset gate acts 'after' (default) or 'before' the recurrent
    %                       product.
    %   Precision           'single' (default) or 'double'.
    %   Network             A NET to train further. It fixes all the options above. Default: none.
    %
    %   Learning
    %   Epochs              The most passes over the data. Default: 30.
    %   BatchSize           The sequences per update. Default: 32.
    %   Optimizer           'adam' (default) or 'sgd'.
    %   LearnRate           Default: 0.001.
    %   LearnRateDecay      Multiplies LearnRate after each epoch. Default: 1.
    %   Momentum            SGD's momentum, or Adam's first beta. Default: 0.9.
    %   WeightDecay         Adds this times the weights to the gradient. Default: 0.
    %   GradientClip        The largest norm of a gradient. Default: Inf.
    %   Shuffle             Shuffles the sequences before each epoch. Default: true.
    %   Validation          {XV, YV}, or the fraction of X to hold out. NET is then from the epoch
    %                       with the lowest validation loss. Default: none.
    %   Patience            Stop after this many epochs without a lower validation loss. Default: 10.
    %   MaxTime             No new epoch starts after this many seconds. Default: Inf.
    %   Seed                Makes the result repeatable on one machine and device. Default: drawn with
    %                       rand.
    %
    %   Running
    %   Device              'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   Threads             The most CPU threads to use. Default: all cores.
    %   TF32                If true, large matrix products on the GPU may round their inputs to 11
    %                       bits, for speed. Default: false.
    %   CacheSize           The GPU memory for the data, in MB. Larger data are copied in chunks.
    %                       Default: three quarters of the GPU's memory.
    %   Checkpoint          A file from which the same call, or one with more Epochs, resumes.
    %                       Default: none.
    %   CheckpointInterval  The shortest time between checkpoints, in seconds. Default: 1.
    %   Display             'iter' (default), 'final' or 'off'.
    %   Plot                Plots the loss: true (default, if there is a display), false, or a .png
    %                       file's name.
    %
    %   The loss is the mean squared error of the scaled targets, or the mean cross-entropy. If it
    %   diverges, training stops with a warning and NET has the last good weights. After Ctrl-C,
    %   swarmfit.traingru('interrupted') returns the network so far.
    %
    %   INFO has loss, validationLoss and epochSeconds for each epoch, and also seed, device and:
    %
    %   keptEpoch     The epoch whose weights NET has.
    %   heldOut       The sequences that were held out for validation.
    %   exitflag      Why it stopped: 2 Patience, 1 Epochs, -3 diverged, -5 MaxTime. message says
    %                 it in words.
    %   seconds       The total time. phaseSeconds splits it into forward, loss, backward, update
    %                 and transfer.
    %   products      The library that computed the matrix products.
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
