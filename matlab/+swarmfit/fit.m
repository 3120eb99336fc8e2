function result = fit(varargin)
    % FIT Fit a model's parameters to a measurement with a particle swarm.
    %
    %   RESULT = swarmfit.fit(MODEL, DATA) searches within the model's bounds. DATA has
    %   a value for each of the model's times, and NaN for a missing one. For a model
    %   with several channels it has a column for each.
    %
    %   RESULT = swarmfit.fit(MODEL, DATA, NAME, VALUE, ...) takes the options below, as
    %   pairs or in a struct. It minimises the RMS of the residuals of
    %
    %       DATA(t) = Scale * y(t - Delay) + Offset
    %
    %   The data
    %   Scale, Offset,   Each is a number (default: 1, 0, 0), 'fit' or [low high]. They
    %   Delay            are found by least squares for each particle. Scale is at
    %                    least 0, and 'fit' allows a Delay, in ms, of a quarter of the
    %                    data's duration either way.
    %   Cost             c = f(prediction, data), to replace the RMS. It gets one particle's
    %                    prediction, after scale, offset and delay, with a column for
    %                    each channel.
    %
    %   The parameters
    %   Lower, Upper,    A vector, a struct by name, or an n-by-2 cell of names and
    %   Fixed            values. In a vector for Fixed, NaN leaves a parameter free.
    %   Log10            True for each parameter to search on a logarithmic scale.
    %
    %   The search (defaults for 12 free parameters on the GPU, then on the CPU)
    %   SwarmSize         256, 40.
    %   MaxIterations     200, 60.
    %   Repetitions       For each particle: 512, 256.
    %   FinalRepetitions  For the final cost: 256, 64 times Repetitions.
    %   Rescore           The share of the swarm whose best points are scored again in
    %                     each iteration, so that luck does not lead it. Default: 0.25.
    %   MaxTime           Seconds after which no new iteration starts. Default: Inf.
    %   Method            'pso'. docs/fitting.md describes its options Constriction,
    %                     Inertia, SelfAdjustmentWeight, SocialAdjustmentWeight and
    %                     VelocityLimit.
    %   Seed, Device and the other options of swarmfit.simulate apply too.
    %
    %   What you see
    %   Display  'iter' (default: progress, then a summary), 'final' or 'off'.
    %   Plot     true (default: a live plot if there is a display), false, or the name of
    %            a .png file, which also saves the last picture, display or not.
    %   Log      A file to which each particle of each iteration is appended.
    %
    %   RESULT is a plain struct. Its main fields:
    %   x, names, parameters  The best point as a row, and as a struct by name.
    %   cost, costSE          Its cost, measured again with fresh seeds, and the
    %                         standard error that the simulation's noise leaves in it.
    %   prediction            At the data's times and in its units.
    %   scale, offset, delay  As fitted or given.
    %   history               The lowest cost seen up to each iteration.
    %   failedFraction        The share of the particles that failed.
    %   exitflag, message     0 MaxIterations, -5 MaxTime, 1 all parameters were fixed,
    %                         -2 no point had a finite cost.
    %   seed, device          What it takes to repeat the run.
    %
    %   One twitch does not determine 12 parameters: very different ones fit it alike.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:10:300, 'Units', 8);
    %     data = 50 * swarmfit.simulate(model, model.defaults, 'Repetitions', 20000);
    %     fixed = model.defaults;
    %     fixed(strcmp(model.names, 'g')) = NaN;
    %     result = swarmfit.fit(model, data, 'Scale', 'fit', 'Fixed', fixed);
    %
    %   See also swarmfit.filament, swarmfit.model, swarmfit.readtrace, swarmfit.simulate.

    result = swarmfit.internal.drive('fit_new', varargin);
end
