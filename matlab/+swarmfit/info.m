function facts = info(varargin)
    % INFO Show the version and the devices, or why a GPU cannot be used.
    %
    %   swarmfit.info prints them.
    %
    %   FACTS = swarmfit.info() returns them in a struct with these fields:
    %
    %   version       swarmfit's version.
    %   device        The device that 'auto' chooses here: 'gpu' or 'cpu'.
    %   threads       The number of CPU threads.
    %   gpu           A struct with name, capability, multiprocessors, memory (in bytes),
    %                 driver, nvrtc and nvrtcPath, or [] if there is no usable GPU.
    %   reason        Why there is no usable GPU, and what to do.
    %   gpus          The number of visible GPUs, for the option Devices.
    %   ranks         The number of processes under mpirun, and otherwise 1.
    %   instructions  The vector instructions that the CPU uses.
    %   compiler      The C++ compiler for your own models on the CPU.
    %   cache         The folder for compiled code.
    %
    %   Example:
    %     swarmfit.info
    %
    %   See also swarmfit.selftest, swarmfit.release.

    [found, text] = pso_mex('info', varargin{:});
    if nargout > 0
        facts = found;
    else
        fprintf('%s', text);
    end
end
