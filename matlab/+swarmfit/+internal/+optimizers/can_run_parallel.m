function answer = can_run_parallel()
    % CAN_RUN_PARALLEL Loads Octave's parallel package, or warns that it is missing. MATLAB always has parfor.
    answer = true;
    if swarmfit.internal.values.is_octave() && isempty(which('parcellfun'))
        try
            feval('pkg', 'load', 'parallel');
        catch
            answer = false;
            warning('swarmfit:optimize:notParallel', ...
                    'UseParallel needs Octave''s parallel package, so points are evaluated one by one.');
        end
    end
end
