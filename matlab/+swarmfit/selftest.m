function counts = selftest(varargin)
    % SELFTEST Check the installation against known answers.
    %
    %   swarmfit.selftest checks the random numbers, both methods of the filament, that
    %   a seed repeats, and a small fit, on the CPU and on the GPU. It takes a few
    %   seconds, prints each outcome, and raises an error if a check fails. Without a
    %   usable GPU, its checks are skipped and the reason is printed.
    %
    %   COUNTS = swarmfit.selftest() also returns the fields passed, failed and skipped.
    %
    %   Example:
    %     swarmfit.selftest
    %
    %   See also swarmfit.info.

    [found, text] = pso_mex('selftest', varargin{:});
    fprintf('%s', text);
    if found.failed > 0
        error('swarmfit:selftest:failed', '%d checks of the self-test failed.', found.failed);
    end
    if nargout > 0
        counts = found;
    end
end
