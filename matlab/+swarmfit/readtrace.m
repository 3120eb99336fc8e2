function [trace, info] = readtrace(varargin)
    % READTRACE Read a recording from text, an instrument's export or a workbook.
    %
    %   TRACE = swarmfit.readtrace(FILE) gives [time, values], with time in ms and
    %   calcium in micromolar, or [pCa, values]. A missing value is NaN.
    %
    %   Separators, decimal commas, the encoding, titles, units, dates and comments are
    %   found from the file, which may be text, xlsx, xls or ods. So are traces that lie
    %   in rows, and the exports of Aurora DMC and 600A, LabChart, Axon ATF and IonWizard.
    %   Rows of totals or means are left out, with a warning. What is in doubt gets an
    %   error that names the remedy. A file may hold up to 256 MiB. docs/recordings.md
    %   gives the rules.
    %
    %   [TRACE, INFO] = swarmfit.readtrace(FILE, NAME, VALUE, ...)
    %
    %   Column       The values to keep, by title or by their numbers in the file.
    %                Default: all. A list of events, such as 'Mark Time', is chosen by
    %                itself, and gives one column of times in ms.
    %   TimeColumn   By title or number. Default: the one titled as a time or as pCa, or
    %                else the first.
    %   TimeUnit     'ns', 'us', 'ms', 's', 'min', 'h', 'days', 'weeks', or the number of
    %                ms in one unit. Default: the file's, as in 'Time (s)'. It is never
    %                guessed, so a file that states none needs this option.
    %   SampleRate   In Hz, for a file without times. The first sample is at 0.
    %   Sweep        Which of several sweeps or blocks, from 1.
    %   Sheet        By name or number. Default: the first with rows of numbers.
    %   Decimal      '.' or ',', for a file that leaves it in doubt.
    %   DateOrder    'dmy', 'mdy' or 'ymd', for dates that leave it in doubt.
    %   Layout       'columns' or 'rows': how each trace lies. Default: found from the file.
    %   KeepTotals   true keeps rows of numbers that look like totals. Default: false.
    %   CalciumUnit  'nM', 'uM', 'mM' or 'M'. Default: the title's, as in 'Ca (nM)'.
    %   Calibration  For a dye's ratio R: a struct with Rmin, Rmax, Kd (in micromolar)
    %                and Beta (default 1), or a vector in that order. Calcium is
    %                Kd * Beta * (R - Rmin) / (Rmax - R).
    %
    %   INFO has these fields:
    %
    %   names        The title of each column of TRACE.
    %   labels       A cell array of text, with a row for each row of TRACE and a column
    %                for each column of labels in the file, such as a genotype.
    %   labelNames   The titles of those columns.
    %   timeUnit     The ms in one of the file's units.
    %   start        The date or the time of day that time 0 stands for, or ''.
    %   sweeps       How many the file holds.
    %
    %   Example:
    %     file = [tempname() '.csv'];
    %     dlmwrite(file, [0, 100; 0.05, 900; 0.5, 100]);
    %     calcium = swarmfit.readtrace(file, 'TimeUnit', 's', 'CalciumUnit', 'nM');
    %     delete(file);
    %
    %   See also swarmfit.beats, swarmfit.metrics, swarmfit.filament, swarmfit.fit.

    if nargout < 2
        trace = pso_mex('readtrace', varargin{:});
    else
        [trace, info] = pso_mex('readtrace', varargin{:});
    end
end
