function tests = test_bad_input()
    tests = localfunctions();
end

function pso_mex_refuses_bad_arguments()
    model = small_filament();
    p = model.defaults;
    before = pso_mex(p, 8, 1, 1, model, 1);
    cases = {{}, 'input:count', 'particles is missing'
             {p, 32, 1}, 'input:count', 'batch_size'
             {p, 32, 1, 1, model, 1, 1}, 'input:count', '4 to 6'
             {'text', 32, 1, 1}, 'input:class', 'particles'
             {{p}, 32, 1, 1}, 'input:class', 'cell'
             {@sin, 32, 1, 1}, 'input:class', 'function handle'
             {p > 0, 32, 1, 1}, 'input:class', 'logical'
             {p + 1i, 32, 1, 1}, 'input:class', 'complex'
             {sparse(p), 32, 1, 1}, 'input:class', 'sparse'
             {containers.Map(), 32, 1, 1}, 'input:class', 'particles'
             {[], 32, 1, 1}, 'input:shape', '0x0'
             {p(1:11), 32, 1, 1}, 'input:shape', '1x11'
             {[p; p]', 32, 1, 1}, 'input:shape', '12x2'
             {cat(3, p, p), 32, 1, 1}, 'input:shape', '1x12x2'
             {[p, NaN, p(2:end)], 32, 1, 1}, 'input:value', 'kCaOn of parameter set 2'
             {[p(1:4), -1, p(6:end)], 32, 1, 1}, 'input:value', 'f of parameter set 1 must be finite and at least 0'
             {[p(1:7), 0, p(9:end)], 32, 1, 1}, 'input:value', 'gammaB'
             {[p(1:11), Inf], 32, 1, 1}, 'input:value', 'r of'
             {p, 0, 1, 1}, 'launch:size', 'block_size'
             {p, 1025, 1, 1}, 'launch:size', '1 to 1024; got 1025'
             {p, 32.5, 1, 1}, 'launch:size', 'whole'
             {p, [32, 32], 1, 1}, 'input:shape', 'block_size'
             {p, 32, -1, 1}, 'launch:size', 'num_blocks'
             {p, 1024, 1e18, 1}, 'launch:size', 'num_blocks'
             {p, 32, 1, NaN}, 'launch:size', 'batch_size'
             {p, 32, 1, 0}, 'launch:size', 'batch_size'
             {p, 32, 1, 1, 7}, 'input:class', 'model'
             {p, 32, 1, 1, struct('a', 1)}, 'model:invalid', 'swarmfit.filament'
             {p, 32, 1, 1, rmfield(model, 'units')}, 'model:invalid', 'units'
             {p, 32, 1, 1, setfield(model, 'version', 2)}, 'model:invalid', 'newest'
             {p, 32, 1, 1, setfield(model, 'units', 1e9)}, 'input:value', 'Units'
             {p, 32, 1, 1, model, -1}, 'input:value', 'seed'
             {p, 32, 1, 1, model, [1, 2]}, 'input:count', 'Seed'};
    for k = 1:size(cases, 1)
        assert_error(@() pso_mex(cases{k, 1}{:}), cases{k, 2:3});
        assert(isequal(pso_mex(p, 8, 1, 1, model, 1), before));
    end
    assert_error(@() with_outputs(4, @() pso_mex(p, 1, 1, 1)), 'input:count', 'outputs');
end

function filament_refuses_bad_options()
    cases = {{'Calcium', [0, 1, 2]}, 'input:shape', 'n-by-2'
             {'Calcium', zeros(0, 2)}, 'input:shape', 'Calcium'
             {'Calcium', [0, 1; 0, 2]}, 'input:time', 'Time 2 of Calcium'
             {'Calcium', [0, 1; NaN, 2]}, 'input:value', 'finite'
             {'Calcium', [0, 1; 1, -2]}, 'input:value', 'Level 2'
             {'Calcium', [0, NaN]}, 'input:value', 'Level 1'
             {'Calcium', [-1e308, 1; 1e308, 1]}, 'input:tooLarge', 'record'
             {'Time', [2, 1]}, 'input:time', 'Time 2'
             {'Time', eye(2)}, 'input:shape', 'vector'
             {'Time', 1:2e6}, 'input:tooLarge', '1000000'
             {'Units', 0}, 'input:value', '1 to 128'
             {'Units', 2.5}, 'input:value', 'whole'
             {'Start', 'resting'}, 'input:value', '''steady'' or ''blocked'''
             {'Method', 1}, 'input:class', 'fixedstep'
             {'Step', 0.001}, 'input:value', 'no effect'
             {'Method', 'fixedstep', 'Step', 0}, 'input:value', 'Step'
             {'Method', 'fixedstep', 'Step', 1e-8}, 'input:tooLarge', 'steps'
             {'MaxEvents', -1}, 'input:value', 'MaxEvents'
             {'Units'}, 'input:count', 'followed by a value'
             {3, 4}, 'input:class', 'name'
             {'Calcuim%s', 1}, 'option:unknown', '''Calcuim%s''. Did you mean ''Calcium''?'};
    for k = 1:size(cases, 1)
        assert_error(@() swarmfit.filament(cases{k, 1}{:}), cases{k, 2:3});
    end
end

function simulate_refuses_bad_options()
    model = small_filament();
    cases = {{'Repetitions', 0}, 'launch:size', 'Repetitions'
             {'Repetitions', 1e10}, 'launch:size', 'Repetitions'
             {'FirstRepetition', intmax('uint64')}, 'launch:size', 'FirstRepetition'
             {'BlockSize', 2048}, 'launch:size', 'BlockSize'
             {'Streams', 0}, 'launch:size', 'Streams'
             {'Threads', 1e6}, 'launch:size', 'Threads'
             {'Seed', 0.5}, 'input:value', 'Seed'
             {'Seed', zeros(1, 0)}, 'input:count', 'Seed'
             {'Device', 'tpu'}, 'input:value', 'Device'};
    for k = 1:size(cases, 1)
        assert_error(@() swarmfit.simulate(model, model.defaults, cases{k, 1}{:}), cases{k, 2:3});
    end
    assert_error(@() swarmfit.simulate(model), 'input:count', 'P is missing');
    too_many = repmat(model.defaults, 3e5, 1);
    assert_error(@() swarmfit.simulate(swarmfit.filament(), too_many), 'input:tooLarge', 'parameter sets');
end

function fit_refuses_bad_data_and_options()
    data = ones(31, 1);
    cases = {{data(1:30)}, 'input:count', '31 values'
             {[data, data]}, 'input:shape', 'data'
             {data * 1i}, 'input:class', 'complex'
             {data * NaN}, 'input:value', 'only NaN'
             {data * Inf}, 'input:value', 'Value 1'
             {data, 'Lower', {'g', 0.4}, 'Upper', {'g', 0.3}}, 'input:bounds', 'bounds of g'
             {data, 'Lower', {'g', -1}}, 'input:value', 'g of Lower'
             {data, 'Upper', {'f', Inf}}, 'input:value', 'f has no bounds'
             {data, 'Lower', NaN(1, 12)}, 'input:value', 'Lower'
             {data, 'Lower', 1:3}, 'input:shape', '12 values'
             {data, 'Fixed', {'g', 1, 2}}, 'input:shape', 'n-by-2'
             {data, 'Fixed', {'h', 1}}, 'input:value', 'one of kCaOn'
             {data, 'Fixed', {'g', NaN}}, 'input:value', 'g of Fixed'
             {data, 'Fixed', {'q', 2}}, 'input:value', 'q of Fixed'
             {data, 'Fixed', true(1, 12)}, 'input:class', 'Fixed'
             {data, 'Fixed', [], 'Log10', true(1, 12)}, 'input:value', 'lambda'
             {data, 'Scale', -1}, 'input:value', 'Scale'
             {data, 'Scale', [2, 1]}, 'input:bounds', 'Scale'
             {data, 'Offset', NaN}, 'input:value', 'Offset'
             {data, 'Delay', [0, Inf]}, 'input:value', 'Delay'
             {data, 'Delay', 'auto'}, 'input:value', '[low high]'
             {data, 'Cost', 'rms'}, 'input:class', 'function handle'
             {data, 'Method', 'pso', 'SwarmSize', 0}, 'input:value', 'SwarmSize'
             {data, 'SwarmSize', 1e15}, 'input:tooLarge', 'SwarmSize'
             {data, 'MaxIterations', Inf}, 'input:value', 'MaxIterations'
             {data, 'MaxTime', NaN}, 'input:value', 'MaxTime'
             {data, 'Rescore', 2}, 'input:value', 'Rescore'
             {data, 'Method', 'pso', 'Inertia', [1, 2, 3]}, 'input:shape', 'Inertia'
             {data, 'Method', 'pso', 'VelocityLimit', 0}, 'input:value', 'VelocityLimit'
             {data, 'VelocityLimit', 0.5}, 'option:unsupported', 'VelocityLimit'
             {data, 'Seed', [1, 2]}, 'input:shape', 'Seed'
             {data, 'Display', 'loud'}, 'input:value', 'Display'
             {data, 'Plot', 'fit.pdf'}, 'input:value', '.png'
             {data, 'Plot', fullfile(tempname(), 'fit.png')}, 'file:access', 'folder'};
    for k = 1:size(cases, 1)
        assert_error(@() quick_fit(cases{k, 1}{:}), cases{k, 2:3});
    end
end

function fit_refuses_bad_errors_and_effort()
    data = ones(13, 1);
    cases = {{'Sigma', 0}, 'input:value', 'Sigma'
             {'Sigma', [NaN; ones(12, 1)]}, 'input:value', 'value 1'
             {'Sigma', [1, 2]}, 'input:shape', '13 like the data'
             {'Sigma', 'small'}, 'input:class', 'Sigma'
             {'Sigma', ones(13)}, 'input:value', 'positive definite'
             {'Sigma', triu(ones(13))}, 'input:value', 'symmetric'
             {'Sigma', {1, 1}}, 'input:count', 'Sigma'
             {'Delay', 5}, 'input:value', 'pCa'
             {'Budget', 10}, 'input:value', 'Budget'
             {'Budget', 'large'}, 'input:class', 'Budget'
             {'Budget', 5000, 'Method', 'pso'}, 'option:unsupported', 'Budget'
             {'Screen', 'maybe'}, 'input:value', 'Screen'
             {'Screen', true, 'Cost', @(y, d) 0}, 'option:unsupported', 'Screen'
             {'Intervals', 'maybe'}, 'input:value', 'Intervals'
             {'Profile', 'h'}, 'input:value', 'one of kCaOn'
             {'Profile', [true, false]}, 'input:shape', 'Profile'
             {'Profile', true, 'Intervals', false}, 'option:unsupported', 'Profile'
             {'Bootstrap', -1}, 'input:value', 'Bootstrap'
             {'Bootstrap', 1e6}, 'input:value', 'Bootstrap'
             {'Bootstrap', 20}, 'input:count', 'Replicates'
             {'Bootstrap', 20, 'Replicates', ones(13, 2)}, 'input:count', '3 or more'
             {'Bootstrap', 20, 'Replicates', ones(4, 13)}, 'input:shape', '13 rows'
             {'Bootstrap', 5}, 'input:value', '20'
             {'Replicates', NaN(13, 4)}, 'input:count', 'value 1'
             {'Replicates', 1000 * ones(13, 4)}, 'input:value', 'whose mean'
             {'Profile', 'q'}, 'input:value', 'fixed'
             {'Sigmas', 1}, 'option:unknown', 'Did you mean ''Sigma''?'};
    for k = 1:size(cases, 1)
        assert_error(@() steady_fit(data, {'g'}, cases{k, 1}{:}), cases{k, 2:3});
    end
end

function fit_and_compare_refuse_bad_experiments_and_groups()
    [data, model] = steady_data(1);
    both = {data, data};
    cases = {{{}}, 'input:count', 'experiments'
             {{data, data(1:5)}}, 'input:count', 'Experiment 2'
             {{data, 'text'}}, 'input:class', 'Item 2 of data'
             {both, 'Scale', {1, 1, 1}}, 'input:count', 'Scale'
             {both, 'Group', {'wt'}}, 'input:count', 'Group'
             {both, 'Group', {1, 2}}, 'input:class', 'Group'
             {both, 'Group', {'wt', 'R 403'}}, 'input:value', '''R 403'''
             {both, 'Group', {'wt', 'g'}}, 'input:value', 'no parameter''s name'
             {both, 'Separate', 'g'}, 'input:value', 'two labels'
             {both, 'Group', {'a', 'b'}, 'Separate', 'h'}, 'input:value', 'Separate'
             {both, 'Group', {'a', 'b'}, 'Separate', 'f'}, 'input:value', 'is fixed'};
    for k = 1:size(cases, 1)
        assert_error(@() steady_fit(cases{k, 1}{1}, {'g'}, cases{k, 1}{2:end}), cases{k, 2:3});
    end
    assert_error(@() swarmfit.fit({model, model, model}, both), 'input:count', 'model');
    compare = @(varargin) swarmfit.compare(model, both, 'Group', {'a', 'b'}, varargin{:});
    assert_error(@() swarmfit.compare(model, both), 'input:value', 'Group');
    assert_error(@() compare('Candidates', 'h'), 'input:value', 'Candidates');
    assert_error(@() compare('Candidates', 'g', 'Separate', 'g'), 'input:value', 'Candidates');
    assert_error(@() compare('Candidate', 'g'), 'option:unknown', 'Candidates');
end

function planned_options_are_refused_and_not_ignored()
    assert_error(@() swarmfit.compare(small_filament(), ones(31, 1), 'Profile', 1), 'option:unsupported', 'Profile');
end

function a_gpu_that_cannot_be_used_is_an_error_with_the_reason()
    code = ['m = small_filament(); i = swarmfit.info(); assert(strcmp(i.device, ''cpu'') && ~isempty(i.reason));' ...
            'try, swarmfit.simulate(m, m.defaults, ''Device'', ''gpu''); catch e, end;' ...
            'assert(strncmp(e.identifier, ''swarmfit:gpu:'', 13) && has_text(e.message, i.reason));'];
    run_octave(code, 'env CUDA_VISIBLE_DEVICES=');
end
