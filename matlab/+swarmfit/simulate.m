function [y, se, info] = simulate(varargin)
    % SIMULATE Run a model many times for each parameter set, and average.
    %
    %   Y = swarmfit.simulate(MODEL, P) gives the mean output. P has a particle, which
    %   is a parameter set, in each row. Y is particles-by-outputs-by-channels.
    %
    %   [Y, SE, INFO] = swarmfit.simulate(MODEL, P, NAME, VALUE, ...) also gives the
    %   standard errors, which are NaN for a single repetition.
    %
    %   Repetitions      For each particle. Default: 1024; at most 1e9.
    %   Seed             One whole number, which makes the particles share their random
    %                    numbers, or one for each particle. By default each particle
    %                    has its own, drawn from RAND, and INFO.seed repeats the call.
    %   FirstRepetition  Counted from 0, to continue an earlier run. Default: 0.
    %   Device           'auto' (default: the GPU if it is usable), 'cpu' or 'gpu'.
    %   Devices          The GPUs that share the particles: their numbers, counted from
    %                    1, or 'all'. Default: the first.
    %   BlockSize        GPU threads a block, 1 to 1024.
    %   Streams          Particles at a time on the GPU, on a stream each; 1 to 1024.
    %                    By default a batch is one launch.
    %   Threads          CPU threads, 1 to 1024. Default: all cores.
    %
    %   The last four change the speed and never the result.
    %
    %   A failed particle is a row of NaN, and brings a warning unless you ask for INFO.
    %   INFO has device, seed, repetitions, firstRepetition and time, and for each
    %   particle failed, reason and events (the work that MaxEvents limits). Its build is
    %   'generic', 'specialized' or 'built in', and compileSeconds is this call's wait.
    %
    %   The outputs of the filament's protocols 'pca' and 'ktr' lie at its pCa values,
    %   which INFO.time then holds. Pacing that has not settled always brings a warning.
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
