function table = compare(varargin)
    % COMPARE Rank which single parameter best explains how groups differ.
    %
    %   TABLE = swarmfit.compare(MODELS, DATA, 'Group', LABELS, ...) takes cells of models and
    %   data as swarmfit.fit does, and a label such as 'wt' or 'mutant' for each experiment. It
    %   fits all groups with the same parameters, and then with each candidate alone free to
    %   differ. Give Sigma, and where you can let the groups share any Scale or Delay.
    %
    %   Options for 
    %   The result is a plain struct, with the candidates in the order of their gain:
    %   verdict      A parameter's name, 'none' or 'cannot tell'. message says why.
    %   names, gain  The gain in chi-square when that parameter alone differs.
    %   ratio, ci    Its value in each later group over that in the first, and a 95% interval.
    %   threshold    The gain that it takes to count.
    %   fullGain     The gain when all free parameters differ.
    %   reliable     Whether the intervals and the verdict can be trusted. notes says why not.
    %
    %   'none' means no evidence of a difference, and not that there is none.
    %
    %   Example:
    %     model = swarmfit.filament('Protocol', 'pca', 'pCa', 7:-0.25:5);
    %     mutant = model.defaults;
    %     mutant(strcmp(model.names, 'kCaOff')) = 0.2;
    %     data = {swarmfit.simulate(model, model.defaults), swarmfit.simulate(model, mutant)};
    %     fixed = model.defaults;
    %     fixed(ismember(model.names, {'kCaOff', 'g'})) = NaN;
    %     table = swarmfit.compare(model, data, 'Group', {'wt', 'mutant'}, 'Sigma', 0.01, 'Fixed', fixed);
    %
    %   See also swarmfit.fit, swarmfit.plot, swarmfit.export.

    table = swarmfit.internal.running.drive('compare_new', varargin);
end
