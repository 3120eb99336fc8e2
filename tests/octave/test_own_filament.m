function tests = test_own_filament()
    % Filaments from files and mixtures, against the master equation of three units and against the built-in filament.
    %   The functions that return something, or take several arguments, are helpers.
    tests = localfunctions();
    tests = tests(cellfun(@(test) nargout(test) == 0 && nargin(test) < 2, tests));
end

function chances = steady_state(chain, calcium, length)
    change = chain.change(calcium, length);
    change(1, :) = 1;
    chances = change \ eye(size(change, 1), 1);
end

function [outputs, chances] = follow(chain, chances, calcium, length, times)
    % By the classic Runge-Kutta method. CALCIUM and LENGTH are functions of time, and TIMES are multiples of its step.
    [step, outputs] = deal(0.05, zeros(numel(times), size(chain.observed, 1)));
    for number = 0:round(times(end) / step)
        outputs(abs(times / step - number) < 0.1, :) = repmat(chain.observed * chances, 1, ...
                                                              nnz(abs(times / step - number) < 0.1))';
        if number < round(times(end) / step)
            change = arrayfun(@(t) {chain.change(calcium(t), length(t))}, (number + [1e-9, 0.5, 1 - 1e-9]) * step);
            first = change{1} * chances;
            second = change{2} * (chances + step / 2 * first);
            third = change{2} * (chances + step / 2 * second);
            chances = chances + step / 6 * (first + 2 * (second + third) + change{3} * (chances + step * third));
        end
    end
end

function found = mixed(name, p, variant, fraction, outcome)
    % The mean of OUTCOME(chain) over the placements of the units that have the parameters VARIANT.
    found = 0;
    for is_variant = dec2bin(0:7 * (fraction > 0), 3)' == '1'
        chain = three_units(name, p + is_variant .* (variant - p));
        found = found + prod(abs(~is_variant - fraction)) * outcome(chain);
    end
end

function agrees(model, p, expected, device, repetitions)
    [found, se] = swarmfit.simulate(model, p, 'Seed', 1, 'Repetitions', repetitions, 'Device', device);
    assert_near(found(:), expected(:), 4.5 * se(:) + 2e-6 * max(1, expected(:)));
end

function p = random_set(seed, added)
    % Every rate is slow enough for the steps of the master equation, and fast enough to settle soon.
    rand('state', seed);
    p = [0.3, 0.4, 1.5, 0.3, 0.3, 0.2, 0.2, 3, 2, 1.5, 0.5, 0.5, added] .* 1.4.^(2 * rand(1, 12 + numel(added)) - 1);
end

function under_every_protocol(name, seed, added, options, device)
    % Its options may make it a mixture, in which the parameters that vary are 2.5 times as large.
    options = [{'Units', 3}, options];
    build = @(varargin) swarmfit.filament(options{:}, varargin{:});
    if ~isempty(name)
        build = @(varargin) own_filament(name, options{:}, varargin{:});
    end
    [model, p] = deal(build('Time', 0), random_set(seed, added));
    [~, varied] = ismember(model.variant, model.names);
    variant = p;
    variant(varied) = 2.5 * p(varied);
    [point, channels] = deal([p, variant(varied)], {'Channels', 1 + ~any(strcmp(name, {'', 'length_dependent'}))});
    exact = @(outcome) mixed(name, p, variant, sum(model.fraction), outcome);
    [length, times, calcium] = deal(sum(model.length), 0:4:16, [0, 0.3; 3, 3; 16, 0.1]);
    level = @(t) interp1(calcium(:, 1), calcium(:, 2), t);
    twitch = @(chain) follow(chain, steady_state(chain, 0.3, length), level, @(~) length, times);
    agrees(build('Calcium', calcium, 'Time', times, channels{:}), point, exact(twitch), device, 20000);

    levels = [0.3, 3];
    steady = exact(@(chain) [steady_state(chain, 0.3, length), steady_state(chain, 3, length)]' * chain.observed');
    pca = {'Protocol', 'pca', 'pCa', 6 - log10(levels)};
    agrees(build(pca{:}, channels{:}), point, steady, device, 8000);
    agrees(build(pca{:}, 'Normalize', pca{end}(2)), point, steady(:, 1) / steady(2), device, 8000);

    times = 0:0.1:10;
    curve = exact(@(chain) follow(chain, chain.restretch * steady_state(chain, 3, length), @(~) 3, @(~) length, times));
    recovery = build('Protocol', 'restretch', 'pCa', pca{end}(2), 'Time', times(1:20:end), channels{:});
    agrees(recovery, point, curve(1:20:end, :), device, 10000);
    first = find(curve(:, 1) > steady(2) / 2, 1);
    half_time = interp1(curve(first - 1:first, 1), times(first - 1:first), steady(2) / 2);
    agrees(build('Protocol', 'ktr', 'pCa', pca{end}(2)), point, 1000 * log(2) / half_time, device, 10000);
end

function a_balanced_file_matches_the_master_equation(device)
    under_every_protocol('super_relaxed', 1, [0.1, 0.15], {}, device);
    model = own_filament('super_relaxed', 'Protocol', 'pca', 'pCa', 4:0.05:7);
    [~, se] = swarmfit.simulate(model, model.defaults, 'Device', device);
    assert(isequal(se, zeros(1, 61)));
end

function rates_that_follow_force_match_the_master_equation(device)
    under_every_protocol('force_recruited', 2, [0.2, 0.08, 8], {}, device);
end

function a_cycle_and_its_use_of_atp_match_the_master_equation(device)
    long_test(device);
    under_every_protocol('cross_bridge_cycle', 3, [0.5, 0.1, 0.15], {}, device);
end

function mixtures_match_the_master_equation(device)
    long_test(device);
    under_every_protocol('', 4, [], {'Variant', {'kCaOff', 'g'}, 'Fraction', 0.3}, device);
    % These two do not obey detailed balance. In the last, ATP use has another scale in each kind of unit.
    under_every_protocol('', 5, [], {'Variant', {'kCaOn', 'gammaB'}, 'Fraction', 0.3}, device);
    under_every_protocol('cross_bridge_cycle', 6, [0.5, 0.1, 0.15], {'Variant', 'release', 'Fraction', 0.6}, device);
end

function rates_that_follow_length_match_the_master_equation(device)
    under_every_protocol('length_dependent', 7, 3, {'Length', 2.2}, device);
    [p, times] = deal(random_set(8, 3), 0:3:12);
    [chain, calcium, length] = deal(three_units('length_dependent', repmat(p, 3, 1)), [0, 0.3; 3, 3; 12, 0.1], ...
                                    [0, 2.3; 2, 2.3; 7, 1.7; 12, 2]);
    [level, stretch] = deal(@(t) interp1(calcium(:, 1), calcium(:, 2), t), @(t) interp1(length(:, 1), length(:, 2), t));
    % The clocks need not start at 0.
    build = @(varargin) own_filament('length_dependent', 'Units', 3, 'Calcium', calcium + [50, 0], ...
                                     'Length', length + [50, 0], 'Time', times + 50, varargin{:});
    [outputs, chances] = follow(chain, steady_state(chain, 0.3, 2.3), level, stretch, times);
    agrees(build(), p, outputs, device, 40000);
    warning('off', 'swarmfit:simulate:notSettled', 'local');
    agrees(build('Beats', 2), p, follow(chain, chances, level, stretch, times), device, 40000);
end

function pacing_goes_on_until_the_beats_repeat(device)
    % Heads take about a hundred beats to leave their parked state.
    [p, calcium, times] = deal(random_set(9, [0.001, 0.0003, 150]), [0, 0.01; 1, 9; 4, 9; 5, 0.01], 0:4);
    chain = three_units('force_recruited', repmat(p, 3, 1));
    level = @(t) interp1(calcium(:, 1), calcium(:, 2), t);
    beat = @(chances) nthargout(2, @follow, chain, chances, level, @(~) 2, 5);
    % The chances that a beat leaves as they are, where they add up to 1.
    start = steady_state(chain, 0.01, 2);
    [chances, failed] = gmres(@(own) own - beat(own) + start * sum(own), start, 60, 1e-7, 1);
    expected = follow(chain, chances, level, @(~) 2, times);
    build = @(varargin) own_filament('force_recruited', 'Units', 3, 'Calcium', calcium, 'Time', times, 'Period', 5, ...
                                     'Channels', 2, varargin{:});
    agrees(build(), p, expected, device, 4000);
    warning('off', 'swarmfit:simulate:notSettled', 'local');
    early = swarmfit.simulate(build('Beats', 10), p, 'Seed', 1, 'Device', device);
    assert(~failed && early(end) > expected(end) + 0.1);
end

function a_slow_state_settles_in_few_units_and_in_a_small_share_of_them(device)
    % A variant's muM that is a thousandth off breaks detailed balance, and changes little else.
    for one = [3, 0.5, 6000; 8, 0.1, 3000]'
        model = swarmfit.filament('Protocol', 'pca', 'pCa', 5, 'Units', one(1), 'Variant', {'f', 'g', 'muM'}, ...
                                  'Fraction', one(2));
        p = random_set(14, []);
        exact = swarmfit.simulate(model, [p, 0.003, 0.0003, p(10)], 'Repetitions', 2e5, 'Seed', 1, 'Device', device);
        agrees(model, [p, 0.003, 0.0003, 1.001 * p(10)], exact, device, one(3));
    end
end

function pacing_warns_of_a_state_that_is_too_slow_for_it(device)
    model = own_filament('super_relaxed', 'Units', 12, 'Period', 1000, 'Time', 0);
    p = [0.01 * random_set(15, []), 1e-5, 1e-5];
    p(8:12) = [3, 2, 1.5, 0.5, 0.5];
    assert_warning(@() swarmfit.simulate(model, p, 'Repetitions', 32, 'Seed', 1, 'Device', device), ...
                   'simulate:notSettled', 'too slow');
end

function the_built_in_filament_is_paced_until_its_beats_repeat(device)
    build = @(varargin) swarmfit.filament('Units', 3, 'Calcium', [0, 0; 1, 9; 5, 9], 'Time', [0, 3], varargin{:});
    p = random_set(10, []) .* [1, 1, 1, 1, 0.01, 0.01, ones(1, 6)];
    run = @(model) nthargout(1:2, @swarmfit.simulate, model, p, 'Seed', 1, 'Repetitions', 2000, 'Device', device);
    [found, long, short] = deal(run(build('Period', 5)), run(build('Beats', 1000)), run(build('Beats', 10)));
    assert_near(found{1}, long{1}, 4.5 * hypot(found{2}, long{2}));
    assert(all(short{1} < 0.7 * long{1}));
end

function what_changes_nothing_gives_the_built_in_filament(device)
    protocols = {{'Time', 0:40:200}, {'Period', 100, 'Beats', 3, 'Time', 0:25:75}, ...
                 {'Protocol', 'pca', 'pCa', 5:0.5:7}, ...
                 {'Protocol', 'restretch', 'pCa', 5, 'Time', 0:5:20, 'Normalize', 4.5}, {'Protocol', 'ktr', 'pCa', 5}};
    warning('off', 'swarmfit:simulate:notSettled', 'local');
    for options = protocols
        run = @(model, p) nthargout(1:2, @swarmfit.simulate, model, p, 'Seed', 1, 'Repetitions', 600, 'Device', device);
        plain = swarmfit.filament(options{1}{:});
        [p, other] = deal(plain.defaults);
        other(8) = 20;
        expected = run(plain, p);
        mixture = @(fraction) swarmfit.filament('Variant', 'gammaB', 'Fraction', fraction, options{1}{:});
        cases = {own_filament('length_dependent', 'Length', 2, options{1}{:}), [p, 3]; mixture(0), [p, 20]
                 mixture(1), [other, p(8)]; mixture('fit'), [other, p(8), 1]};
        for one = cases'
            found = run(one{:});
            assert_near(found{1}, expected{1}, 4.5 * hypot(found{2}, expected{2}) + 1e-6);
        end
    end
end

function a_parameter_sets_bits_depend_on_nothing_else(device)
    model = own_filament('force_recruited', 'Units', 3, 'Time', 0:20:60, 'Channels', 2);
    % The second obeys detailed balance, and the third settles more slowly.
    sets = [random_set(11, [0.2, 0.08, 8]); random_set(12, [0.2, 0.08, 0]); random_set(13, [0.02, 0.01, 8])];
    run = @(sets, varargin) swarmfit.simulate(model, sets, 'Seed', 1, 'Device', device, 'Repetitions', 200, ...
                                              varargin{:});
    together = run(sets);
    for k = 1:3
        assert(isequal(run(sets(k, :), 'Threads', 1, 'BlockSize', 32), together(k, :, :)));
    end
    assert_near((run(sets, 'Repetitions', 100) + run(sets, 'Repetitions', 100, 'FirstRepetition', 100)) / 2, ...
                together, 1e-6);
end

function any_lattice_starts_steady_and_is_paced(device)
    % Each site goes round three states, and the input drives its first step.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'round.cu');
    write_text(file, sprintf('%s\n', '#include "lattice.cuh"', 'struct Round : Lattice {', ...
                             'static constexpr int STATES = 3, SITES = 9, CHANNELS = 2, STARTS_STEADY = true;', ...
                             '__device__ static Rate rate(const real* p, int from, int to, int, int) {', ...
                             'return to != (from + 1) % 3 ? 0 : from ? p[from] : per_input(p[0]); }', ...
                             '__device__ static int observe(int state, int own) { return state == own + 1; }', ...
                             '};', 'LATTICE_MODEL(Round)'));
    p = [0.02, 0.01, 0.005];
    change = @(level) [-p(1) * level, 0, p(3); p(1) * level, -p(2), 0; 0, p(2), -p(3)];
    build = @(varargin) swarmfit.model(file, 'Parameters', {'a', 'b', 'c'}, 'Channels', 2, 'Time', [0, 2], ...
                                       'Input', [0, 0.1; 1e-6, 5; 2, 5; 2 + 1e-6, 0.1; 4, 0.1], varargin{:});
    for one = {{}, change(0.1); {'Period', 4}, expm(2 * change(0.1)) * expm(2 * change(5)) - eye(3)}'
        chances = null(one{2}, 1e-12) / sum(null(one{2}, 1e-12));
        chances = [chances, expm(2 * change(5)) * chances];
        agrees(build(one{1}{:}), p, chances(2:3, :)', device, 3000);
    end
end

function a_fraction_and_a_files_parameter_are_fitted_and_sampled()
    pca = {'Protocol', 'pca', 'pCa', 7:-0.2:5, 'Units', 6};
    model = own_filament('super_relaxed', pca{:});
    randn('state', 1);
    data = swarmfit.simulate(model, model.defaults) + 0.003 * randn(1, 11);
    result = silent_fit(model, data, 'Sigma', 0.003, 'Free', {'kCaOff', 'parking'});
    assert_near(result.x([2, 13]), model.defaults([2, 13]), diff(result.ci([2, 13], :), 1, 2)');
    post = swarmfit.sample(result, 'Budget', 3e4, 'Display', 'off', 'Plot', false);
    assert_near(post.ci([2, 13], :), result.ci([2, 13], :), 0.3 * diff(result.ci([2, 13], :), 1, 2));

    mixture = @(fraction) swarmfit.filament(pca{:}, 'Variant', 'g', 'Fraction', fraction);
    p = [model.defaults(1:12), 0.015];
    data = swarmfit.simulate(mixture(0.35), p, 'Repetitions', 1e5, 'Seed', 1) + 0.003 * randn(1, 11);
    result = silent_fit(mixture('fit'), data, 'Sigma', 0.003, 'Fixed', [p, NaN], 'Budget', 1e5);
    assert(strcmp(result.names{end}, 'fraction') && strcmp(result.status{end}, 'determined'));
    assert_near(result.x(end), 0.35, diff(result.ci(end, :)));
end

function rare_states_of_a_short_filament_do_not_deny_its_steady_state()
    long_test();
    model = own_filament('cross_bridge_cycle', 'Units', 2, 'Protocol', 'pca', 'pCa', 7:-0.25:4.5);
    randn('state', 1);
    sets = model.defaults .* exp(0.1 * randn(100, numel(model.defaults)));
    assert(all(isfinite(reshape(swarmfit.simulate(model, sets, 'Repetitions', 2, 'Seed', 1, 'Device', 'cpu'), [], 1))));
end

function a_normalised_mixtures_errors_are_its_scatter(device)
    model = swarmfit.filament('Protocol', 'pca', 'pCa', [6.2, 5.6, 4.8], 'Units', 8, 'Variant', 'g', ...
                              'Fraction', 0.3, 'Normalize', 4.5);
    for repetitions = [64, 512]
        [y, se] = swarmfit.simulate(model, repmat([model.defaults(1:12), 0.01], 100, 1), 'Seed', 1:100, ...
                                    'Repetitions', repetitions, 'Device', device);
        assert_near(std(y) ./ sqrt(mean(se.^2)), [1, 1, 1], 4 / sqrt(200));
    end
end

function a_length_on_another_clock_is_doubted()
    make = @(varargin) own_filament('length_dependent', 'Length', varargin{:});
    assert_warning(@() make([0, 2; 0.9, 2.2]), 'filament:timeOutside', 'both are in ms');
    assert_warning(@() make([0, 2; 3000, 2.2], 'Period', 1000), 'filament:timeOutside', 'each beat');
end

function the_longest_filament_runs_with_default_settings(device)
    model = swarmfit.filament('Units', 128, 'Time', 0:20:300);
    assert(all(isfinite(swarmfit.simulate(model, model.defaults, 'Repetitions', 32, 'Seed', 1, 'Device', device))));
end

function bad_input_is_explained()
    cases = {@() swarmfit.filament('Variant', 'g', 'Fraction', 1.5), 'value', 'Fraction'
             @() swarmfit.filament('Variant', 'g'), 'count', 'needs Fraction'
             @() swarmfit.filament('Fraction', 0.5), 'value', 'without Variant'
             @() swarmfit.filament('Variant', 'h', 'Fraction', 0.5), 'value', 'A name in Variant'
             @() swarmfit.filament('Variant', 'g', 'Fraction', 0.5, 'Method', 'fixedstep'), 'value', 'Method'
             @() swarmfit.filament('Length', 2), 'value', 'without a Lattice'
             @() own_filament('length_dependent', 'Length', [1.9, 2.2]), 'shape', 'two or more rows'
             @() swarmfit.filament('Lower', 1), 'value', 'that a Lattice adds'
             @() own_filament('force_recruited', 'Length', 2), 'value', 'never uses it'
             @() own_filament('length_dependent'), 'value', 'give the option Length'
             @() own_filament('length_dependent', 'Length', [0, 2; 9, 1], 'Protocol', 'ktr', 'pCa', 5), 'shape', ...
             'one number'
             @() swarmfit.filament('Lattice', 'matlab/examples/models/super_relaxed.cu'), 'count', 'at least 2 names'
             @() swarmfit.filament('Lattice', 'matlab/examples/models/relax.cu'), 'value', 'filament.cuh'
             @() swarmfit.simulate(swarmfit.filament('Variant', 'g', 'Fraction', 'fit'), [ones(1, 13), 2]), ...
             'value', '0 to 1'
             @() line_model('Input', [0, 1; 1, 2], 'Period', 1), 'value', 'for a lattice'};
    for one = cases'
        assert_error(one{1}, ['input:', one{2}], one{3});
    end
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'cycle.cu');
    write_text(file, ...
               regexprep(fileread('matlab/examples/models/cross_bridge_cycle.cu'), '[^\n]*restretched[^\n]*', ''));
    assert_error(@() swarmfit.filament('Lattice', file, 'Parameters', {'a', 'b', 'c'}, 'Protocol', 'ktr', 'pCa', 5), ...
                 'input:value', 'restretched()');
    % Parked heads then take minutes to leave.
    model = own_filament('force_recruited', 'Units', 3, 'Time', 0);
    assert_warning(@() swarmfit.simulate(model, random_set(1, [1e-6, 1e-6, 8])), 'simulate:noSteadyState', ...
                   'steady state');
end
