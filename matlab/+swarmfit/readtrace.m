function [trace, info] = readtrace(varargin)
    % READTRACE Read a recording from a delimited text file.
    %
    %   TRACE = swarmfit.readtrace(FILE) gives [time, values], with time in ms.
    %
    %   The first column is the time, which must increase. Columns are separated by
    %   commas, tabs, semicolons or spaces, under at most one row of titles. An empty
    %   cell is NaN. A file may hold up to 256 MiB.
    %
    %   [TRACE, INFO] = swarmfit.readtrace(FILE, NAME, VALUE, ...)
    %
    %   TimeUnit  's', 'ms', 'us', 'min', or the number of ms in one unit. Default: the
    %             unit that the first title ends in, as in 'Time (s)'. Failing that it
    %             is ms, with a warning if the spacing makes that unlikely.
    %   Column    The values to keep, by number (the time is 1) or by title.
    %             Default: all.
    %
    %   INFO has names, the titles, and timeUnit, the ms in one of the file's units.
    %
    %   Example:
    %     file = [tempname() '.csv'];
    %     dlmwrite(file, [0, 0.1; 0.05, 0.9; 0.5, 0.1]);
    %     calcium = swarmfit.readtrace(file, 'TimeUnit', 's');
    %     delete(file);
    %
    %   See also swarmfit.filament, swarmfit.fit.

    [trace, info] = pso_mex('readtrace', varargin{:});
end
