function bytes = csv_bytes(table)
    % CSV_BYTES A table as CSV in UTF-8. Each row of the cell TABLE has a column's title and its values.
    %   Those are numbers, or a cell of texts and numbers.

    cells = cellfun(@column_of, table(:, 2)', 'UniformOutput', false);
    cells = [column_of(table(:, 1)), [cells{:}]'];
    ends = repmat({','}, size(cells));
    ends(end, :) = {newline()};
    cells = [cells(:)'; ends(:)'];
    bytes = unicode2native([cells{:}], 'UTF-8');
    if any(bytes > 127)
        bytes = [uint8([239, 187, 191]), bytes];  % without this mark Excel assumes another encoding
    end
end

function cells = column_of(values)
    if isempty(values)
        cells = cell(0, 1);
    elseif iscell(values)
        cells = values(:);
        is_text = cellfun('isclass', cells, 'char');
        [distinct, ~, which] = unique(cells(is_text));
        distinct = cellfun(@quoted, distinct, 'UniformOutput', false);
        cells(is_text) = distinct(which);
        cells(~is_text) = cellfun(@(value) char(column_of(value)), cells(~is_text), 'UniformOutput', false);
    elseif isinteger(values)
        cells = printed('%u', values);
    else
        values = double(values(:));
        cells = printed('%.15g', values);
        is_rounded = str2double(cells) ~= values;
        cells(is_rounded) = printed('%.17g', values(is_rounded));
        cells(isnan(values)) = {''};
    end
end

function cells = printed(format, values)
    cells = cell(0, 1);
    if ~isempty(values)
        text = sprintf([format ' '], values);
        cells = mat2cell(text(text ~= ' '), 1, diff([0, find(text == ' ')]) - 1)';
    end
end

function text = quoted(text)
    if any(ismember(text(find(text > 32, 1)), '=+-@')) || any(text(1:min(end, 1)) < 32)
        text = ['''' text];
    end
    if any(ismember(text, ',;"') | text < 32) || ~strcmp(text, strtrim(text))
        text = ['"', strrep(text, '"', '""'), '"'];
    end
end
