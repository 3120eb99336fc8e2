function end_run(free_command, handle, is_shown)
    % END_RUN Frees a search's machine. After Ctrl-C or an error it says where the best point is.
    was_cut_short = pso_mex(free_command, handle);
    if was_cut_short && is_shown
        [~, fval] = pso_mex('best');
        fprintf('\nThe search was cut short at a cost of %g. [x, fval] = swarmfit.best() gives its best point.\n', ...
                fval);
    end
end
