function measures = metrics(varargin)
    % METRICS Measure a twitch, or a force-pCa curve.
    %
    %   M = swarmfit.metrics([TIME, VALUE]) measures one twitch, with times in ms:
    %
    %   baseline, peak   The values at rest and at the peak; amplitude is their distance.
    %   onset, peakTime  The onset is where the line through 10% and 50% of the rise
    %                    leaves the baseline.
    %   timeToPeak       From the onset, or from Stimulus.
    %   rt50, rt90       From the peak until 50% and 90% of the amplitude are gone.
    %   leftOut          The number of bad samples, such as spikes, that were left out.
    %
    %   M = swarmfit.metrics([PCA, FORCE]) fits, by least squares,
    %
    %     FORCE = baseline + (maximum - baseline) / (1 + 10^(hill * (PCA - pCa50)))
    %
    %   and gives those four, with the standard errors pCa50SE and hillSE, and leftOut, the
    %   number of outliers that it left out.
    %
    %   NaN is a missing value. A measure that the trace does not show is NaN, and one that
    %   is in doubt gets a warning. Noise alone, or a clipped or lost peak, is an error.
    %   With several columns of values each field is a row, and a column that cannot be
    %   measured has NaN, with a warning. docs/beats.md gives the rules.
    %
    %   M = swarmfit.metrics(TRACE, NAME, VALUE, ...)
    %
    %   Protocol  'twitch' or 'pca'. Default: 'pca' if the first column lies within 3 to 10.
    %   Baseline  Default: a twitch's median before its onset; for a curve it is fitted.
    %   Maximum   Of a curve. Default: fitted.
    %   Stimulus  The time from which timeToPeak counts.
    %   Polarity  Of a twitch: 'auto' (default), 'up' or 'down'.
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
