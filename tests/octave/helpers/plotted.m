function [handle, cleanup] = plotted(varargin)
    % PLOTTED The figure of swarmfit.plot, which closes when CLEANUP goes.
    need_program('gnuplot');
    handle = swarmfit.plot(varargin{:});
    cleanup = onCleanup(@() close(handle));
end
