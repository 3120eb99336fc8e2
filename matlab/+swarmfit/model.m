function value = model(varargin)
    % MODEL Your own model, from a CUDA C file, to simulate or fit on the GPU or the CPU.
    %
    %   MODEL = swarmfit.model(FILE, 'Parameters', NAMES, 'Time', T) reads and compiles
    %   FILE, which defines one repetition:
    %
    %       __device__ void model(const real* p, Input input, Rng& rng, Output& out)
    %
    %   MODEL = swarmfit.model(FILE, NAME, VALUE, ...) takes these options:
    %
    %   Parameters       The names of p[0], p[1], ... in a cell array. Any text will do.
    %   Lower, Upper,    A vector, a struct by name, or an n-by-2 cell of names and
    %   Defaults         values. A fit needs bounds. Defaults are otherwise their middle.
    %   Log10            True, for all or for each, to search on a logarithmic scale.
    %   Time or Outputs  The times of the outputs, or their number, for the times
    %                    0, 1, 2, ... Default: the times of Input. A time may repeat.
    %   Channels         Values at each time. Default: 1.
    %   Input            [time, values], with a column for each channel of input.at.
    %   Data             A constant array, or a cell array of them, for input.data.
    %   Precision        The type real: 'double' (default), or 'single', which is faster and
    %                    keeps only seven digits.
    %   Define           Macros, as a struct or an n-by-2 cell of names and values.
    %   MaxEvents        A particle fails if one repetition's random words and calls of
    %                    record pass this. Default: 1e7.
    %   Compile          'specialized' compiles for these sizes, 'generic' once for all
    %                    sizes, and 'hybrid' specialises what runs often. The results are
    %                    the same. Default: the variable SWARMFIT_COMPILE, or 'hybrid'.
    %   Device           Where to compile at once: 'auto' (default), 'cpu' or 'gpu'. The
    %                    model runs on either.
    %
    %   MODEL is a plain struct that holds the source and its includes. After editing the
    %   file, call swarmfit.model again.
    %
    %   A model is native code, with all the rights of this program. Run only files and
    %   saved models that you trust. docs/tutorial.md and docs/models.md say more.
    %
    %   Example:
    %     folder = fullfile(fileparts(which('pso_mex')), 'examples', 'models');
    %     model = swarmfit.model(fullfile(folder, 'ornstein_uhlenbeck.cu'), 'Time', 0:50, ...
    %                            'Parameters', {'rate', 'level', 'noise', 'start'});
    %     [y, se] = swarmfit.simulate(model, [0.1, 2, 0.5, 0]);
    %
    %   See also swarmfit.simulate, swarmfit.fit, swarmfit.profile, swarmfit.resolution.

    value = pso_mex('model', varargin{:});
end
