function [trace, info] = readtrace(varargin)
    % READTRACE Read a recording from text, an instrument's export or an xlsx workbook.
    %
    %   TRACE = swarmfit.readtrace(FILE) gives [time, values], with time in ms and
    %   calcium in micromolar. A missing value is NaN.
    %
    %   Separators, decimal commas, the encoding, titles, units and comments are found
    %   from the file. So are the exports of Aurora DMC and 600A, LabChart, Axon ATF and
    %   IonWizard. What is in doubt gets an error that names the line. A file may hold
    %   up to 256 MiB. docs/recordings.md gives the rules.
    %
    %   [TRACE, INFO] = swarmfit.readtrace(FILE, NAME, VALUE, ...)
    %
    %   Column       The values to keep, by title or by their numbers in the file.
    %                Default: all.
    %   TimeColumn   By title or number. Default: the one titled as a time, or the first.
    %   TimeUnit     's', 'ms', 'us', 'min', 'h', or the number of ms in one unit.
    %                Default: the header's, as in 'Time (s)'. Failing that it is inferred
    %                from the spacing, with a warning.
    %   SampleRate   In Hz, for a file without times. The first sample is at 0.
    %   Sweep        Which of several sweeps or blocks, from 1.
    %   Sheet        By name or number. Default: the first with rows of numbers.
    %   Decimal      '.' or ',', for a file that leaves it in doubt.
    %   CalciumUnit  'nM', 'uM', 'mM' or 'M'. Default: the title's, as in 'Ca (nM)'.
    %   Calibration  For a dye's ratio R: a struct with Rmin, Rmax, Kd (in micromolar)
    %                and Beta (default 1), or a vector in that order. Calcium is
    %                Kd * Beta * (R - Rmin) / (Rmax - R).
    %
    %   INFO has names, the titles; timeUnit, the ms in one of the file's units; and
    %   sweeps, how many the file holds.
    %
    %   Example:
    %     file = [tempname() '.csv'];
    %     dlmwrite(file, [0, 100; 0.05, 900; 0.5, 100]);
    %     calcium = swarmfit.readtrace(file, 'TimeUnit', 's', 'CalciumUnit', 'nM');
    %     delete(file);
    %
    %   See also swarmfit.beats, swarmfit.metrics, swarmfit.filament, swarmfit.fit.

    [trace, info] = pso_mex('readtrace', varargin{:});
end
