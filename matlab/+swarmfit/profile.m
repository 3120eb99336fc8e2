function varargout = profile(varargin)
    % PROFILE Time a model for different batch sizes, block sizes and threads.
    %
    %   swarmfit.profile(MODEL, P) times simulations of the parameter set P, and prints and plots
    %   the time per set. It first varies the batch size, the number of sets in one call. It then
    %   varies the block size on the GPU, or the threads on the CPU. On the GPU it also reports
    %   registers, occupancy, multiprocessors and a timeline of eight streams.
    %
    %   RESULT = swarmfit.profile(MODEL, P, NAME, VALUE, ...) takes these options:
    %
    %   Repetitions  The random runs per set. Default: 1024.
    %   BatchSizes   The batch sizes to try. Default: 1, 2, 4, ... up to 256 on the GPU, or 8 on the
    %                CPU.
    %   Particles    The batch size for the second sweep. Default: 64 on the GPU, or 4 on the CPU.
    %   BlockSizes   The block sizes to try. One that does not fit is reduced. Default: 32, 64, ...
    %                1024.
    %   Threads      The numbers of threads to try. Default: 1, 2, 4, ... up to all cores.
    %   Device       'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   Seed         Makes the random numbers repeatable. Default: drawn with rand.
    %   Display      'on' (default) or 'off'.
    %   Plot         true (default, if there is a display), false, or a .png file's name.
    %
    %   RESULT has device, deviceName, repetitions, seed, registers, multiprocessors and:
    %
    %   table     A row for each timing, with the columns sweep, particles (the batch size),
    %             blockSize, streams, threads, occupancy and seconds (per set). Entries that do
    %             not apply are 0.
    %   picked    The row with the settings that swarmfit chooses by default.
    %   best      The fastest row of the second sweep.
    %   timeline  A row for each launch, with the columns stream, start and stop (in seconds).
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
