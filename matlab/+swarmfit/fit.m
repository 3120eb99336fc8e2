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
    %   Options for 
    %   The result is a plain struct. docs/fitting.md describes all its fields; the main ones are:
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
