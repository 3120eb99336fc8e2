function [table, cells] = read_csv(file)
    % READ_CSV Reads CSV strictly, as RFC 4180 has it. CELLS has every row as text, and TABLE a field for each column.
    %   Those are numbers if all of a column's cells are numbers or empty.
    text = fileread(file);
    [cells, rest] = regexp(text, '("([^"]|"")*"|[^",\n]*)[,\n]', 'match', 'split');
    assert(isempty([rest{:}]), 'Stray quotes in %s.', file);
    row_ends = find(cellfun(@(one) one(end) == newline(), cells));
    assert(isequal(row_ends, row_ends(1):row_ends(1):numel(cells)), 'Rows of unlike length in %s.', file);
    cells = reshape(cellfun(@unquoted, cells, 'UniformOutput', false), row_ends(1), [])';
    table = struct();
    for column = cells
        values = str2double(column(2:end));
        if any(isnan(values) & ~cellfun('isempty', column(2:end)))
            values = column(2:end);
        end
        table.(column{1}) = values;
    end
end

function text = unquoted(text)
    text(end) = [];
    if strncmp(text, '"', 1)
        text = regexprep(text(2:end - 1), '""', '"');
    end
end
