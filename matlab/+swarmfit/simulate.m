function [y, se, info] = simulate(varargin)
    % SIMULATE Run a model many times for each parameter set, and average.
    %
    %   Y = swarmfit.simulate(MODEL, P) returns the model's mean output. Each row of P is a
    %   parameter set, with one value for each parameter. Y is sets x outputs x channels.
    %
    %   [Y, SE, INFO] = swarmfit.simulate(MODEL, P, NAME, VALUE, ...) also returns the standard
    %   errors of Y, which are NaN for a single repetition. It takes these options:
    %
    %   Repetitions      The random runs per set, up to 1e9. Default: 1024.
    %   Seed             One whole number, which gives all sets the same random numbers, or one for
    %                    each set. Default: each set has its own, drawn with rand.
    %   FirstRepetition  The number of the first repetition, to continue an earlier run. Default: 0.
    %   Raw              True returns each repetition in place of the mean. Y is then sets x outputs x
    %                    channels x repetitions, of at most 2^28 values, and SE is empty. Default: false.
    %   Device           'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   Devices          The GPUs that share the work: their numbers, counted from 1, or 'all'.
    %                    Default: the first GPU.
    %   BlockSize        GPU threads per block, 1 to 1024. Default: chosen automatically.
    %   Streams          The number of parameter sets that the GPU runs at a time, each on its own
    %                    CUDA stream, 1 to 1024. Default: all sets in one launch.
    %   Threads          CPU threads, 1 to 1024. Default: all cores.
    %
    %   The last four options change the speed but not the result.
    %
    %   A set that fails gives a row of NaN, with a warning unless you ask for INFO. Pacing that
    %   is not yet steady always gives a warning. INFO has device, repetitions, firstRepetition and:
    %
    %   seed            The Seed that repeats this call.
    %   time            The times of the outputs, or their pCa for the protocols 'pca' and 'ktr'.
    %   failed, reason  Whether each set failed, and why.
    %   events          Each set's work, as MaxEvents counts it.
    %   build           The code that ran: 'generic', 'specialized' or 'built in'.
    %   compileSeconds  The time that this call spent compiling.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:10:300);
    %     [y, se] = swarmfit.simulate(model, model.defaults, 'Seed', 1);
    %
    %   See also swarmfit.filament, swarmfit.model, swarmfit.fit, pso_mex.

    % In Octave, varargout would add a tenth to a short call.
    if nargout < 2
        y = pso_mex('simulate', varargin{:});
    elseif nargout == 2
        [y, se] = pso_mex('simulate', varargin{:});
    else
        [y, se, info] = pso_mex('simulate', varargin{:});
    end
end
