function model = filament(varargin)
    % FILAMENT The cardiac thin filament, as a model to simulate or fit.
    %
    %   MODEL = swarmfit.filament() is a twitch of one second under a test transient.
    %   MODEL = swarmfit.filament('Calcium', CA, 'Time', T, ...) is one under yours.
    %   MODEL = swarmfit.filament('Protocol', 'ktr', 'pCa', PCA, ...) is another experiment.
    %
    %   Regulatory units stand in a line. Each is blocked, closed or myosin-bound, with
    %   or without calcium, and its rates depend on its neighbours. Force is the share
    %   of the units that are myosin-bound. Time is in ms and calcium in micromolar.
    %
    %   Protocol   'twitch' (default): force under Calcium.
    %              'pca': the exact steady force at each pCa.
    %              'restretch': force at one pCa, after all myosin lets go at time 0.
    %              'ktr': the rate of that recovery at each pCa, in 1/s, which is log(2)
    %              over the time to half of the steady force. A particle fails if that
    %              takes more than 2 s.
    %   Calcium    n-by-2 [time, level], linear between samples. The run starts at the
    %              first sample.
    %   Time       The times of the outputs. Default: those of Calcium, or 0:500 for a
    %              restretch.
    %   Period     Paces a twitch: Calcium starts again after so many ms. Default with
    %              Beats: the length of Calcium.
    %   Beats      1 to 1000. The last is reported, with a warning if it still differs
    %              from the one before. Default with Period: 10.
    %   pCa        6 - log10(calcium), from 0 to 12: up to 10000 values in any order.
    %   Normalize  A pCa, for 'pca' and 'restretch'. Force is divided by the steady force
    %              there.
    %   Units      Moving units, 1 to 128. Default: 24.
    %   Start      'steady' (default), the exact steady state at the first calcium
    %              level, or 'blocked', all units blocked and without calcium.
    %   Method     'exact' (default), which has no step error, or 'fixedstep'.
    %   Step       The fixed step in ms. Default: 0.0005. A particle fails if one of its
    %              rates times Step passes 1.
    %   MaxEvents  A particle fails if its mean number of state changes, for each
    %              repetition and simulated second, passes this. Default: 40000; at
    %              most 1e9.
    %   Compile    As for swarmfit.model, on the GPU. The size is Units.
    %
    %   An option that the protocol does not use is an error.
    %
    %   MODEL is a plain struct. Its fields names, defaults, lower, upper and log10
    %   describe the 12 parameters: kCaOn, kCaOff, kBOn, kBOff, f, g, lambda, gammaB,
    %   gammaM, muM, q and r. docs/filament.md gives the equations.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:5:500, 'Units', 12);
    %     force = swarmfit.simulate(model, model.defaults);
    %     model = swarmfit.filament('Protocol', 'ktr', 'pCa', [6, 5.5, 4.5]);
    %     [ktr, se] = swarmfit.simulate(model, model.defaults);
    %
    %   See also swarmfit.simulate, swarmfit.fit, swarmfit.readtrace.

    model = pso_mex('filament', varargin{:});
end
