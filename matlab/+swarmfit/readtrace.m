function [trace, info] = readtrace(varargin)
    % READTRACE Read a recording from a text file, an instrument's export or a workbook.
    %
    %   TRACE = swarmfit.readtrace(FILE) returns [time, values] or [pCa, values]. Time is in ms,
    %   calcium is in micromolar, and missing values are NaN.
    %
    %   FILE may be text, xlsx, xls or ods, or an export of Aurora DMC or 600A, LabChart, Axon ATF
    %   or IonWizard. swarmfit detects its encoding, separators, titles, units, dates and comments.
    %   It skips rows of totals or means, with a warning. If the file is ambiguous, the error says
    %   what to do. docs/recordings.md gives the rules and limits.
    %
    %   [TRACE, INFO] = swarmfit.readtrace(FILE, NAME, VALUE, ...) takes these options:
    %
    %   Column       The columns to keep, by title or by number in the file. Choosing only a list of
    %                events, such as 'Mark Time', gives one column of times. Default: all traces.
    %   TimeColumn   The time column, by title or number. Default: the one titled as time or pCa, or
    %                else a column of dates, or else the first numeric one.
    %   TimeUnit     'ns', 'us', 'ms', 's', 'min', 'h', 'days', 'weeks', or the number of ms per unit.
    %                Default: the unit that the file states, as in 'Time (s)'. It is never guessed.
    %   SampleRate   The sample rate in Hz, for a file without times. The first sample is at time 0.
    %                Default: the file's times or rate.
    %   Sweep        Which sweep to read, counted from 1. Default: none, which is an error if the
    %                file has several separate blocks of data.
    %   Sheet        The sheet, by name or number. Default: the first with rows of numbers.
    %   Decimal      The decimal mark, '.' or ','. Default: detected.
    %   DateOrder    'dmy', 'mdy' or 'ymd'. Default: detected.
    %   Layout       Whether the traces are 'columns' or 'rows'. Default: detected.
    %   KeepTotals   If true, rows of numbers that look like totals are kept. Default: false.
    %   CalciumUnit  'nM', 'uM', 'mM' or 'M'. Default: the unit in the title, as in 'Ca (nM)'.
    %   Calibration  Converts a dye's ratio R to calcium, as Kd * Beta * (R - Rmin) / (Rmax - R). Give
    %                a struct with Rmin, Rmax, Kd (in micromolar) and optionally Beta (1), or a vector
    %                in that order. Default: none.
    %
    %   INFO has these fields:
    %
    %   names       The title of each column of TRACE.
    %   labels      The file's columns of labels, such as a genotype, as a cell array of text with
    %               a row for each row of TRACE. labelNames has their titles.
    %   timeUnit    The number of ms in the file's time unit.
    %   start       The date or time of day at time 0, or ''.
    %   sweeps      The number of sweeps in the file.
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
