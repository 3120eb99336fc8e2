function outcome = shared_batches(varargin)
    % SHARED_BATCHES Batches of each kind, a fit and a posterior, with these options. Sharing may not change OUTCOME.
    model = small_filament();
    P = model.defaults .* (1 + (0:6)' / 10);
    P(3, 5) = 1e13;
    paced = small_filament('Period', 60, 'Beats', 2, 'Time', 0:10:60);
    rates = swarmfit.filament('Protocol', 'ktr', 'pCa', [6, 5], 'Units', 4);
    own = model_from_text('out.record(0, 0, p[0] * rng.normal()); out.record(int(p[1]), 1, 1 / p[0]);', ...
                          'Outputs', 2, 'Channels', 2, 'Compile', 'generic');
    % One set exceeds this limit and one does not, though no part of its repetitions does.
    [~, ~, info] = swarmfit.simulate(model, P([1, 7], :), 'Seed', 1, 'Device', 'cpu');
    limited = small_filament('MaxEvents', mean(info.events));
    batches = {model, P, 1:7; model, P(1:2, :), 1; paced, P, 1; rates, P, 1; own, [1, 0; 0, 1; 3, 1; 4, 0], 1
               model, P(7, :), 2; limited, P([1, 3, 7], :), 1};
    outcome = struct();
    for k = 1:size(batches, 1)
        given = [batches(k, 1:2), {'Seed', batches{k, 3}, 'Repetitions', 300, 'FirstRepetition', 5}, varargin];
        lastwarn('');
        evalc('[y, se, info] = swarmfit.simulate(given{:}); means = swarmfit.simulate(given{:});');
        outcome.batches(k, :) = {y, se, means, rmfield(info, {'build', 'compileSeconds'}), lastwarn()};
    end
    assert(has_text(outcome.batches{3, end}, 'has not settled') && outcome.batches{5, 4}.failed(2));
    assert(nnz(outcome.batches{7, 4}.failed) == 2);
    assert_error(@() swarmfit.simulate(own, [1, 0; 1, 0; 1, 0; 1, 0; 1, 0; 1, 7], varargin{:}), 'model:index', ...
                 'For parameter set 6');
    result = quick_fit(outcome.batches{1, 1}(1, :), varargin{:});
    outcome.fit = {result.x, result.cost, result.ci, result.history};
    post = swarmfit.sample(model, outcome.batches{1, 1}(1, :), 'Free', 'g', 'Sigma', 0.05, 'Budget', 2e4, 'Seed', 1, ...
                           'Display', 'off', 'Plot', false, varargin{:});
    outcome.posterior = post.samples;
end
