function bench_calibration(kinds, sets, parts, varargin)
    % BENCH_CALIBRATION How often default intervals hold the truth, and default comparisons find equal groups equal.
    %   bench_calibration(KINDS, SETS, PARTS, ...) makes only some rows, so that several Octaves can share the work.
    %   SETS holds 'tuning' or 'held out', and PARTS 'fits' or 'comparisons'. Further arguments are options.

    addpath(fullfile(fileparts(mfilename('fullpath')), 'calibration'));
    warning('off', 'all');
    added = {'constant', 'proportional', 'shot', 'correlated', 'heavy-tailed'};
    if nargin == 0
        kinds = [added, {'constant, random model', 'one run', 'mean of ten', 'mean of ten, measured'}];
        [sets, parts] = deal({'tuning', 'held out'}, {'fits', 'comparisons'});
        fprintf('\nCalibration, on simulated data\n');
    end
    for kind = kinds
        for set = sets
            is_random = ~any(strcmp(kind{1}, added));
            is_held_out = strcmp(set{1}, 'held out');
            models = calibration_models(@(random, held_out) random == is_random && held_out == is_held_out);
            label = sprintf('  %-24s %-9s', kind{1}, set{1});
            if any(strcmp(parts, 'fits'))
                report_fits(label, models, kind{1}, varargin);
            end
            if any(strcmp(parts, 'comparisons')) && ~any(kind{1} == ',')
                report_comparisons(label, models, kind{1}, 100 - 40 * is_random, varargin);
            end
        end
    end
end

function report_fits(label, models, kind, options)
    % The seeds played no part in tuning.
    seeds = 1000 + (1:ceil(200 / numel(models)));
    tallies = arrayfun(@(one) calibration_fits(one, kind, seeds, options{:}), models);
    all_of = @(name) vertcat(tallies.(name));
    [covered, each] = deal(100 * mean(all_of('covered')), 100 * mean([tallies.covered]));
    fprintf('%s %d fits: covered %.1f%% (models %.0f to %.0f), reliable %.0f%%, misled %d, %.2f s %s\n', label, ...
            numel(all_of('covered')), covered, min(each), max(each), 100 * mean(all_of('reliable')), ...
            sum(all_of('misled')), median(all_of('seconds')), verdict(covered >= 91 && covered <= 99, '91 to 99%'));
    if strncmp(kind, 'constant', 8)
        width = median(all_of('width'));
        fprintf('%s widths %.2f times the exact ones (models %s) %s\n', label, width, ...
                mat2str(median([tallies.width]), 3), verdict(abs(width - 1) <= 0.25, 'within 25%'));
    end
end

function report_comparisons(label, models, kind, count, options)
    seeds = 1000 + (1:ceil(count / numel(models)));
    verdicts = arrayfun(@(one) calibration_comparisons(one, kind, seeds, options{:}), models, 'UniformOutput', false);
    is_none = strcmp([verdicts{:}], 'none');
    fprintf('%s %d comparisons: none %.1f%% (models %s) %s\n', label, numel(is_none), 100 * mean(is_none(:)), ...
            mat2str(round(100 * mean(is_none))), verdict(mean(is_none(:)) >= 0.92, '92%'));
end
