function counts = selftest(varargin)
    % SELFTEST Check the installation against known answers.
    %
    %   swarmfit.selftest checks the random numbers, both simulation methods of the filament,
    %   repeatability with a seed, and a small fit. It runs on the CPU and the GPU for a few
    %   seconds, prints each outcome, and raises an error if a check fails. Without a usable GPU,
    %   it skips the GPU's checks and prints the reason.
    %
    %   COUNTS = swarmfit.selftest() also returns a struct with passed, failed and skipped.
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
