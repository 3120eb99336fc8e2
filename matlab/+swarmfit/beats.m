function [beat, se, each, info] = beats(varargin)
    % BEATS Find the beats in a recording, and average them.
    %
    %   BEAT = swarmfit.beats(TRACE) returns the mean beat of TRACE. Both are [time, value],
    %   with times in ms at the same spacing. In BEAT, time 0 is the midpoint of the rise.
    %
    %   Beats that point down are negated, and NaN is a missing value. Bad samples, such as
    %   spikes, and spoiled, clipped, missed or extra beats are left out with a warning. A
    %   recording of pure noise is an error. docs/beats.md gives the rules and limits.
    %
    %   [BEAT, SE, EACH, INFO] = swarmfit.beats(TRACE, NAME, VALUE, ...) takes these options:
    %
    %   Stimulus   The times of the stimuli, or their period if they start at time 0. Time 0
    %              of BEAT is then the stimulus. Default: none.
    %   Window     [start, end] of a beat. Default: one interval between beats, starting at
    %              the stimulus or else in the rest before the rise.
    %   Polarity   The direction of the beats: 'auto' (default), 'up' or 'down'.
    %   Threshold  The smallest height of a beat. Default: 35% of the typical height, or less
    %              if large and small beats alternate.
    %   Drift      'remove' (default) subtracts the baseline's drift but keeps its mean level.
    %              'keep' leaves the drift in.
    %
    %   EACH has a column for each averaged beat. SE is the standard error of their mean,
    %   std(EACH, 0, 2) / sqrt(size(EACH, 2)). INFO has these fields:
    %
    %   times, amplitudes  The time in TRACE, and the height, of each beat in EACH.
    %   period             The median interval between consecutive accepted beats.
    %   polarity           'up' or 'down'.
    %   alternans          1 - small / large if the heights alternate, and otherwise 0.
    %   leftOut            The number of rejected beats. leftOutTimes and leftOutReasons have
    %                      a row for each.
    %   badStretches       [start, end] of each stretch of bad samples. badReasons has a row
    %                      for each.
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
