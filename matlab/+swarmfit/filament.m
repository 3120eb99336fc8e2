function model = filament(varargin)
    % FILAMENT The cardiac thin filament, as a model to simulate or fit.
    %
    %   MODEL = swarmfit.filament() is a twitch of one second under a test transient.
    %   MODEL = swarmfit.filament('Calcium', CA, 'Time', T, ...) is one under yours.
    %
    %   Regulatory units stand in a line. Each is blocked, closed or myosin-bound, with
    %   or without calcium, and its rates depend on its neighbours. Force is the share
    %   of the units that are myosin-bound. Time is in ms and calcium in micromolar.
    %
    %   Calcium    n-by-2 [time, level], linear between samples. The run starts at the
    %              first sample.
    %   Time       The times of the outputs. Default: those of Calcium.
    %   Units      Moving units, 1 to 128. Default: 24.
    %   Start      'steady' (default), the exact steady state at the first calcium
    %              level, or 'blocked', all units blocked and without calcium.
    %   Method     'exact' (default), which has no step error, or 'fixedstep'.
    %   Step       The fixed step in ms. Default: 0.0005. A particle fails if one of its
    %              rates times Step passes 1.
    %   MaxEvents  A particle fails if its mean number of state changes, for each
    %              repetition and simulated second, passes this. Default: 40000; at
    %              most 1e9.
    %   Protocol   'twitch'.
    %   Compile    As for swarmfit.model, on the GPU. The size is Units.
    %
    %   MODEL is a plain struct. Its fields names, defaults, lower, upper and log10
    %   describe the 12 parameters: kCaOn, kCaOff, kBOn, kBOff, f, g, lambda, gammaB,
    %   gammaM, muM, q and r. docs/filament.md gives the equations.
    %
    %   Example:
    %     model = swarmfit.filament('Time', 0:5:500, 'Units', 12);
    %     force = swarmfit.simulate(model, model.defaults);
    %
    %   See also swarmfit.simulate, swarmfit.fit, swarmfit.readtrace.

    model = pso_mex('filament', varargin{:});
end
