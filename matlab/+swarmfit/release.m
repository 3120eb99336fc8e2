function release(varargin)
    % RELEASE Free the GPU and stop the worker threads.
    %
    %   swarmfit.release gives back the GPU's context, memory and compiled kernels,
    %   which are otherwise kept between calls. The next call sets them up again, and
    %   looks afresh for a GPU and for NVRTC.
    %
    %   Example:
    %     swarmfit.release
    %
    %   See also swarmfit.info.

    pso_mex('release', varargin{:});
end
