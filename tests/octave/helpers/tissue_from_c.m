function result = tissue_from_c(problem, arguments_text)
    % TISSUE_FROM_C Has the C example fit the tissue problem. Returns x, scale, offset and delay.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    files = fullfile(folder, {'calcium.csv', 'force.csv'});
    titles = sprintf('Time (ms),Value\n');
    write_text(files{1}, [titles, sprintf('%.17g,%.17g\n', problem.model.calcium')]);
    write_text(files{2}, [titles, sprintf('%.17g,%.17g\n', [problem.model.time, problem.data]')]);
    [status, printed] = system(sprintf('build/fit_twitch --delay 150 %s "%s" "%s" 2>&1', arguments_text, files{:}));
    assert(status == 0, 'The C example failed: %s', printed);
    values = regexp(printed, 'in full:(.*)$', 'tokens', 'once');
    values = sscanf(values{1}, '%f')';
    result = struct('x', values(1:12), 'scale', values(13), 'offset', values(14), 'delay', values(15));
end
