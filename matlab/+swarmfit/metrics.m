function measures = metrics(varargin)
    % METRICS Measure a twitch, or a force-pCa curve.
    %
    %   M = swarmfit.metrics([TIME, VALUE]) measures one twitch, with times in ms. M has:
    %
    %   baseline, peak  The values at rest and at the peak. amplitude is their distance.
    %   onset           The time at which the line through 10% and 50% of the rise crosses
    %                   the baseline.
    %   peakTime        The time of the peak.
    %   timeToPeak      The time to the peak from Stimulus, or else from the onset.
    %   rt50, rt90      The times from the peak to 50% and 90% relaxation.
    %   leftOut         The number of bad samples, such as spikes, that were excluded.
    %
    %   M = swarmfit.metrics([PCA, FORCE]) fits this Hill curve by least squares:
    %
    %     FORCE = baseline + (maximum - baseline) / (1 + 10^(hill * (PCA - pCa50)))
    %
    %   M has those four parameters, the standard errors pCa50SE and hillSE, and leftOut, the
    %   number of outliers that were excluded.
    %
    %   NaN is a missing value. A measure that the trace does not show is NaN, and a doubtful one
    %   raises a warning. Pure noise, or a clipped or missing peak, is an error. With several
    %   columns of values, each field is a row, and an unmeasurable column gives NaN with a
    %   warning. docs/beats.md gives the rules.
    %
    %   M = swarmfit.metrics(TRACE, NAME, VALUE, ...) takes these options:
    %
    %   Protocol  'twitch' or 'pca'. Default: 'pca' if the first column lies between 3 and 10.
    %   Baseline  The resting value. Default: a twitch's median before its rise; fitted for a curve.
    %   Maximum   The maximum of a curve. Default: fitted.
    %   Stimulus  The time from which timeToPeak counts. Default: the onset.
    %   Polarity  The direction of a twitch: 'auto' (default), 'up' or 'down'.
    %
    %   Example:
    %     t = (0:2:600)';
    %     twitch = swarmfit.metrics([t, (t / 50).^2 .* exp(-t / 50)], 'Stimulus', 0);
    %     pCa = (7:-0.25:4.5)';
    %     curve = swarmfit.metrics([pCa, 1 ./ (1 + 10.^(3 * (pCa - 5.8)))]);
    %
    %   See also swarmfit.beats, swarmfit.readtrace, swarmfit.simulate.

    measures = pso_mex('metrics', varargin{:});
end
