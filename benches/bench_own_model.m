function bench_own_model()
    % BENCH_OWN_MODEL The Ornstein-Uhlenbeck example on the GPU against hand-written cuRAND kernels and PyTorch.
    %   All are in single precision.

    machine = swarmfit.info();
    if isempty(machine.gpu) || ~exist('build/peer_ornstein_uhlenbeck', 'file')
        fprintf('\nOwn model: not run. It needs a GPU, and nvcc on the PATH for its peer.\n');
        return
    end
    % Particles, repetitions, outputs, and steps between two outputs.
    jobs = [256, 1024, 101, 100; 256, 16384, 101, 10; 256, 1024, 101, 10; 16, 16384, 1001, 1];
    sizes = sprintf(' %d,%d,%d,%d', jobs');
    [status, printed] = system(['python3 benches/peers/ornstein_uhlenbeck.py', sizes, ' 2>&1']);
    torch_seconds = NaN(1, size(jobs, 1));
    if status == 0
        torch_seconds = checked_seconds(printed, jobs);
    else
        fprintf('\nPyTorch: not run. It printed: %s\n', printed);
    end

    fprintf('\nOrnstein-Uhlenbeck on the %s: whole calls, in ms, and our speed over each peer''s\n', machine.gpu.name);
    fprintf('  particles x repetitions x outputs x steps  swarmfit | xorwow  philox  by four | PyTorch\n');
    for row = 1:size(jobs, 1)
        job = jobs(row, :);
        [model, p] = example_model('ornstein_uhlenbeck', 'Time', 0:job(3) - 1, 'Define', struct('STEPS', job(4)), ...
                                   'Precision', 'single');
        points = repmat(p, job(1), 1);
        call = @() simulate_with_errors(model, points, job(2));
        for warm_up = 1:10
            [y, se] = call();
        end
        check(y(end), se(end), job);
        ours = median_seconds(call, 21);
        [status, printed] = system(['build/peer_ornstein_uhlenbeck', sprintf(' %d', job)]);
        assert(status == 0, 'The peer failed.');
        kernels = checked_seconds(printed, repmat(job, 3, 1));
        ratios = [min(kernels), torch_seconds(row)] / ours;
        fprintf('  %9d x %11d x %7d x %5d  %8.3f | %6.3f  %6.3f  %7.3f | %7.1f\n', job, ...
                1e3 * [ours, kernels, torch_seconds(row)]);
        fprintf('      %.2f of the best kernel %s', ratios(1), verdict(ratios(1) >= 0.8, '0.8'));
        if ~isnan(ratios(2))
            fprintf(', %.1f times PyTorch %s', ratios(2), verdict(ratios(2) >= 10, '10'));
        end
        fprintf('\n');
    end
end

function [y, se] = simulate_with_errors(model, points, repetitions)
    [y, se] = swarmfit.simulate(model, points, 'Repetitions', repetitions, 'Seed', 1:size(points, 1), 'Device', 'gpu');
end

function seconds = checked_seconds(printed, jobs)
    % A peer prints a name, its seconds, and its last mean and standard error on each line.
    found = regexp(printed, '^(?:pytorch|xorwow|philox\w*) (\S+) (\S+) (\S+)$', 'tokens', 'lineanchors');
    assert(numel(found) == size(jobs, 1), printed);
    numbers = str2double(vertcat(found{:}));
    for row = 1:numel(found)
        check(numbers(row, 2), numbers(row, 3), jobs(row, :));
    end
    seconds = numbers(:, 1)';
end

function check(last_mean, last_error, job)
    % The exact moments of the Euler steps.
    shrink = 1 - 0.05 / job(4);
    steps = (job(3) - 1) * job(4);
    true_error = sqrt(0.25 / job(4) * (1 - shrink^(2 * steps)) / (1 - shrink^2) / job(2));
    assert_near([last_mean, last_error], [2 * (1 - shrink^steps), true_error], ...
                4.5 * true_error * [1, 1 / sqrt(2 * job(2))]);
end
