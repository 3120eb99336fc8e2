function handle = plain_text(parent, x, y, words, varargin)
    % PLAIN_TEXT Writes WORDS in the axes PARENT as they are. Further arguments are the text's properties.
    %   A user's names must reach a figure only through here.

    words(words < 32 | words == 127) = ' ';
    words = swarmfit.internal.drawing.legible(words);
    if swarmfit.internal.values.is_octave() && strcmp(feval('graphics_toolkit', ancestor(parent, 'figure')), 'gnuplot')
        % Octave pastes the words between double quotes into a gnuplot command, where a backquote starts
        % a shell. Octal codes are read only after that. One that starts with 0 has four digits.
        codes = {'\', '\134'; '"', '\0042'; '`', '\140'; '@', '\100'};
        for k = 1:size(codes, 1)
            words = strrep(words, codes{k, :});
        end
        % Octave would warn of characters that its own font lacks, though gnuplot has other fonts.
        for byte = unique(double(words(words > 127)))
            words = strrep(words, char(byte), sprintf('\\%o', byte));
        end
    end
    % In a cell, words such as 'default' do not reset the property.
    handle = text('Parent', parent, 'Interpreter', 'none', 'FontSize', 9, varargin{:}, ...
                  'Position', [x, y, 0], 'String', {words});
end
