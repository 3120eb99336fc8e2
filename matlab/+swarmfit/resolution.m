function varargout = resolution(varargin)
    % RESOLUTION Find how many repetitions a model needs.
    %
    %   swarmfit.resolution(MODEL, P) simulates the parameter set P with 1, 16, 128, 512
    %   and 8192 repetitions. It prints and plots the outputs' noise, and the fewest
    %   repetitions N that keep every output's standard error within a tolerance:
    %
    %       N = ceil(largest variance of one repetition / Tolerance^2)
    %
    %   The variance comes from the longest run, so rare events need a long one.
    %
    %   RESULT = swarmfit.resolution(MODEL, P, NAME, VALUE, ...) takes these options:
    %
    %   Repetitions  The counts to try.
    %   Tolerance    In the output's units: one value, or one for each channel. Default:
    %                1% of each channel's largest mean.
    %   Display      'on' (default) or 'off'.
    %   Plot         true (default: if there is a display), false, or a .png file.
    %   Seed, Device, BlockSize, Streams and Threads are those of swarmfit.simulate.
    %
    %   RESULT has repetitions, time (or the pCa values), tolerance, seed, device and
    %   y, se   The mean and its standard error: counts-by-outputs-by-channels.
    %   noise   The largest standard error: counts-by-channels.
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
