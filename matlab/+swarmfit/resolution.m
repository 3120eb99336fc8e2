function varargout = resolution(varargin)
    % RESOLUTION Find how many repetitions a model needs.
    %
    %   swarmfit.resolution(MODEL, P) simulates the parameter set P with several numbers of
    %   repetitions (random runs), and prints and plots the noise of the mean. It reports the
    %   fewest repetitions N that keep every output's standard error within a tolerance:
    %
    %       N = ceil(largest variance of one repetition / Tolerance^2)
    %
    %   The variance is estimated from the largest number of repetitions, so raise that number
    %   if the model has rare events.
    %
    %   RESULT = swarmfit.resolution(MODEL, P, NAME, VALUE, ...) takes these options:
    %
    %   Repetitions  The numbers to try. Default: [1, 16, 128, 512, 8192].
    %   Tolerance    The acceptable standard error, in the output's units: one value, or one for each
    %                channel. Default: 1% of each channel's largest mean.
    %   Display      'on' (default) or 'off'.
    %   Plot         true (default, if there is a display), false, or a .png file's name.
    %   Seed         Makes the random numbers repeatable. Default: drawn with rand.
    %   Device       'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   BlockSize    GPU threads per block, 1 to 1024. Default: chosen automatically.
    %   Streams      As in swarmfit.simulate. Default: one launch.
    %   Threads      CPU threads, 1 to 1024. Default: all cores.
    %
    %   RESULT has repetitions, time (or the pCa values), tolerance, seed, device and:
    %
    %   y, se   The means and standard errors, as numbers tried x outputs x channels.
    %   noise   The largest standard error, as numbers tried x channels.
    %   needed  N, for all channels together.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:10:300, 'Units', 8);
    %     study = swarmfit.resolution(model, model.defaults, 'Tolerance', 0.002);
    %
    %   See also swarmfit.profile, swarmfit.simulate, swarmfit.model.

    [result, text, show] = pso_mex('resolution', varargin{:});
    draw = @(result, visible) swarmfit.internal.drawing.resolution_figure(result, varargin{1}, visible);
    swarmfit.internal.drawing.show_study(result, text, show, draw);
    varargout = repmat({result}, 1, min(nargout, 1));
end
