function [beat, se, each, info] = beats(varargin)
    % BEATS Find the beats of a train, and average them.
    %
    %   BEAT = swarmfit.beats(TRACE) gives the mean beat of the train [time, value], as
    %   [time, value] at the same spacing. Times are in ms, and 0 is the half rise.
    %
    %   Beats may point up or down; those that point down are negated. The baseline's
    %   drift is removed and its mean level is kept. NaN is a missing value. TRACE may have
    %   2^24 rows.
    %
    %   Bad samples, such as dark frames, spikes and lost tracking, are not used. Beats that
    %   are spoiled, clipped, missed or extra are left out. A warning and INFO say which and
    %   why. Noise alone is an error. docs/beats.md gives the rules.
    %
    %   [BEAT, SE, EACH, INFO] = swarmfit.beats(TRACE, NAME, VALUE, ...)
    %
    %   Stimulus   The times of the stimuli, or one number: their period, from time 0.
    %              Then 0 is the stimulus, so that force and calcium share their times.
    %   Window     [start, end] of a beat. Default: one interval between beats, from the
    %              stimulus or else from the rest before the rise.
    %   Polarity   'auto' (default), 'up' or 'down'.
    %   Threshold  The least height of a beat. Default: 35% of the usual one, or less in
    %              alternans.
    %   Drift      'remove' (default) or 'keep'.
    %
    %   EACH has a row for each time of BEAT and a column for each beat. SE is the column
    %   std(EACH, 0, 2) / sqrt(size(EACH, 2)). INFO has these fields:
    %
    %   times, amplitudes  The time 0 in TRACE, and the height, of each column of EACH.
    %   period, polarity   The median interval between beats, and 'up' or 'down'.
    %   alternans          1 - small / large where the heights alternate, and otherwise 0.
    %   leftOut            The number of beats that are not in the mean. leftOutTimes and
    %                      leftOutReasons have a row for each.
    %   badStretches       [start, end] of each run of samples that was not used.
    %                      badReasons has a row for each.
    %
    %   Example:
    %     t = (0:5:6000)';
    %     age = mod(t - 300, 800) / 60;
    %     train = [t, t / 4000 - age.^2 .* exp(-age) + 0.01 * randn(size(t))];
    %     [beat, se] = swarmfit.beats(train);
    %
    %   See also swarmfit.readtrace, swarmfit.metrics, swarmfit.fit.

    [beat, se, each, info] = pso_mex('beats', varargin{:});
end
