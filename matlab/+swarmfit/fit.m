function result = fit(varargin)
    % FIT Fit a model's parameters to measurements, with intervals.
    %
    %   RESULT = swarmfit.fit(MODEL, DATA) searches within the model's bounds. DATA has
    %   a value for each of the model's times or pCa values, and NaN for a missing one.
    %   For a model with several channels it has a column for each.
    %
    %   RESULT = swarmfit.fit(MODEL, DATA, NAME, VALUE, ...) takes the options below, as
    %   pairs or in a struct. It minimises the RMS, over Sigma, of the residuals of
    %
    %       DATA(t) = Scale * y(t - Delay) + Offset
    %
    %   RESULT = swarmfit.fit({MODEL1, ...}, {DATA1, ...}, ...) fits experiments together.
    %   They share parameters by name. An option about the data takes one value for all,
    %   or a cell with one for each.
    %
    %   The data
    %   Sigma            Standard errors: one, one for each value, or their covariance.
    %   Scale, Offset,   Each is a number (default: 1, 0, 0), 'fit', [low high], or
    %   Delay            'shared' for one fitted value in all experiments. Scale is at
    %                    least 0, and 'fit' allows a Delay, in ms, of a quarter of the
    %                    data's duration either way.
    %   Group            A label for each experiment, such as {'wt', 'mutant'}.
    %   Cost             c = f(prediction, data), to replace the RMS. It gets one point's
    %                    prediction, after scale, offset and delay. It turns off the intervals.
    %
    %   The parameters
    %   Lower, Upper,    A vector, a struct by name, or an n-by-2 cell of names and
    %   Fixed            values. In a vector for Fixed, NaN leaves a parameter free.
    %   Log10            True for each parameter to search on a logarithmic scale.
    %   Separate         Names of those that may differ between groups.
    %
    %   The search
    %   Budget           The repetitions for each experiment. For 12 parameters and a
    %                    twitch the default is 22 million on the GPU and 1.7 on the CPU.
    %   MaxTime          Seconds after which no new iteration starts. Default: Inf.
    %   Method           'auto' (default), 'pso', 'cmaes', 'de' or 'ga'.
    %   Checkpoint       A file from which a stopped fit goes on.
    %   docs/fitting.md describes Screen, SwarmSize, MaxIterations, Repetitions,
    %   FinalRepetitions and Rescore. Seed, Device and the other options of
    %   swarmfit.simulate apply too.
    %
    %   Uncertainty
    %   Intervals        false leaves them out.
    %   Profile          Names of parameters to profile, or true for all.
    %   Replicates       The beats or preparations whose mean DATA is, one in each column.
    %                    They show errors that the residuals cannot.
    %   Bootstrap        A number of resamples of those.
    %
    %   What you see
    %   Display  'iter' (default: progress, then a summary), 'final' or 'off'.
    %   Plot     true (default: a live plot if there is a display), false, or the name of
    %            a .png file, which also saves the last picture, display or not.
    %   Log      A file to which each iteration's points are appended.
    %
    %   RESULT is a plain struct. Its main fields:
    %   x, names, parameters  The best point as a row, and as a struct by name.
    %   ci, identifiable      95% intervals, and whether the data determine each value.
    %   reliable, notes       Whether the intervals can be trusted, and why not.
    %   cost, costSE          The cost, measured again with fresh seeds, and the
    %                         standard error that the simulation's noise leaves in it.
    %   chi2, dof, pValue     The test for lack of fit, which needs Sigma.
    %   prediction, band      At the data's times and in its units.
    %   scale, offset, delay  As fitted or given.
    %   exitflag, message     3 Budget, 2 converged, 1 all parameters were fixed,
    %                         0 MaxIterations, -5 MaxTime, -2 no point had a finite cost.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:10:300, 'Units', 8);
    %     data = 50 * swarmfit.simulate(model, model.defaults, 'Repetitions', 20000);
    %     fixed = model.defaults;
    %     fixed(strcmp(model.names, 'g')) = NaN;
    %     result = swarmfit.fit(model, data, 'Scale', 'fit', 'Fixed', fixed);
    %
    %   See also swarmfit.plot, swarmfit.predict, swarmfit.export, swarmfit.compare, swarmfit.filament, swarmfit.model.

    result = swarmfit.internal.running.drive('fit_new', varargin);
end
