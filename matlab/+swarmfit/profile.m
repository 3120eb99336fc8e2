function varargout = profile(varargin)
    % PROFILE Time a model by batch size and by launch shape.
    %
    %   swarmfit.profile(MODEL, P) times whole simulations of the parameter set P, and
    %   prints and plots the time for each particle. It sweeps the batch size, and then
    %   the block size on the GPU or the threads on the CPU. On the GPU it also gives the
    %   registers, the occupancy, the multiprocessors and a timeline of eight streams.
    %
    %   RESULT = swarmfit.profile(MODEL, P, NAME, VALUE, ...) takes these options, whose
    %   defaults are for the GPU, then for the CPU:
    %
    %   Repetitions   For each particle. Default: 1024.
    %   BatchSizes    1, 2, 4, ... up to 256, up to 8.
    %   Particles     The batch size of the second sweep: 64, 4.
    %   BlockSizes    32, 64, ... 1024. A block that does not fit is made smaller.
    %   Threads       1, 2, 4, ... up to all cores.
    %   Device, Seed  As for swarmfit.simulate.
    %   Display       'on' (default) or 'off'.
    %   Plot          true (default: if there is a display), false, or a .png file.
    %
    %   RESULT has device, deviceName, repetitions, seed, registers, multiprocessors and
    %   table     Columns: sweep, particles, blockSize, streams, threads, occupancy and
    %             seconds (for each particle). What does not apply is 0.
    %   picked    The row of the shape that the library picks when you give none.
    %   best      The fastest row of the second sweep.
    %   timeline  Columns: stream, start and stop, in seconds, of each launch.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:10:100, 'Units', 8);
    %     swarmfit.profile(model, model.defaults);
    %
    %   See also swarmfit.resolution, swarmfit.simulate, swarmfit.model.

    [result, text, show] = pso_mex('profile', varargin{:});
    swarmfit.internal.drawing.show_study(result, text, show, @swarmfit.internal.drawing.profile_figure);
    varargout = repmat({result}, 1, min(nargout, 1));
end
