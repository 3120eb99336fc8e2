function varargout = families(varargin)
    % FAMILIES Show the distinct solutions of a fit.
    %
    %   swarmfit.families(RESULT) sorts the fit's good parameter sets, RESULT.goodX, into
    %   families, and prints and plots them. Several families mean that quite different
    %   parameters explain the data about as well.
    %
    %   Each parameter counts as its share of the range between its bounds, on the scale
    %   of the search. The families are the fewest k-means clusters in which no share lies
    %   farther than Radius from its cluster's centre.
    %
    %   F = swarmfit.families(RESULT, NAME, VALUE, ...) takes these options:
    %
    %   Radius       Default: 0.1.
    %   MaxFamilies  Default: 12.
    %   Seed         Of k-means. Default: 0.
    %   Display      'on' (default) or 'off'.
    %   Plot         true (default: if there is a display), false, or a .png file.
    %
    %   F has count and names, and a row for each family, from the lowest cost up, in
    %   x, cost     Its best set, which is row best of goodX.
    %   size        Its number of sets.
    %   low, high   The range of each parameter within it.
    %   label and share have a row for each good set. differs marks the parameters in
    %   which the families differ by more than Radius, and separation is swarmfit.pdist of
    %   their best sets' shares, by 'chebychev'. tight is false if MaxFamilies was too few.
    %
    %   Example:
    %     result = struct('names', {{'f', 'g'}}, 'lower', [0, 0], 'upper', [1, 1], ...
    %                     'log10', [false, false], 'goodCost', [1; 1.1; 1.2], ...
    %                     'goodX', [0.2, 0.5; 0.8, 0.5; 0.22, 0.51]);    % as from swarmfit.fit
    %     found = swarmfit.families(result);
    %
    %   See also swarmfit.fit, swarmfit.kmeans.

    [found, text, show] = pso_mex('families', varargin{:});
    swarmfit.internal.drawing.show_study(found, text, show, @swarmfit.internal.drawing.families_figure);
    varargout = repmat({found}, 1, min(nargout, 1));
end
