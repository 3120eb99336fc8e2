function has_it = has_gpu_yardstick(topic)
    % HAS_GPU_YARDSTICK Prints a heading, or why the benchmark is not run.
    machine = swarmfit.info();
    has_it = false;
    if isempty(machine.gpu)
        fprintf('\n%s: not run. %s\n', topic, machine.reason);
    elseif ~exist('build/yardstick_gpu', 'file')
        fprintf('\n%s: not run. Its yardstick needs nvcc on the PATH.\n', topic);
    else
        fprintf('\n%s: %s, a twitch of 1 s with an output each ms\n', topic, machine.gpu.name);
        has_it = true;
    end
end
