function release(varargin)
    % RELEASE Free the GPU and stop the worker threads.
    %
    %   swarmfit.release frees the GPU's context, memory and compiled code, which swarmfit
    %   otherwise keeps between calls. The next call sets them up again, and looks afresh for a
    %   GPU and for its compiler, NVRTC.
    %
    %   Example:
    %     swarmfit.release
    %
    %   See also swarmfit.info.

    pso_mex('release', varargin{:});
end
