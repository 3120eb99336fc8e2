function [each, is_logarithmic] = histograms_as_drawn(histograms)
    % HISTOGRAMS_AS_DRAWN A cell of histograms with the same edges, as an array. Bins that grow are given as logarithms.

    each = [histograms{:}];
    widths = diff(each(1).edges);
    is_logarithmic = each(1).edges(1) > 0 && widths(end) > 2 * widths(1);
    for k = 1:numel(each) * is_logarithmic
        for field = {'edges', 'dataQuantiles', 'modelQuantiles'}
            each(k).(field{1}) = log10(max(each(k).(field{1}), realmin));
        end
    end
end
