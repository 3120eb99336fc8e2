function words = legible(words)
    % LEGIBLE WORDS with a question mark for each character that a new figure has no font for.
    %   Octave's own renderer would leave such a character out, and gnuplot would draw a box that covers the picture.
    %   MATLAB draws a small box, so there the words stay as they are.

    if ~swarmfit.internal.values.is_octave() || all(words < 128)
        return
    end
    characters = regexp(words, '.', 'match');
    for k = find(cellfun('length', characters) > 1)  % Octave's text is the bytes of UTF-8
        if ~has_glyph(characters{k})
            characters{k} = '?';
        end
    end
    words = [characters{:}];
end

function answer = has_glyph(character)
    persistent known
    toolkit = feval('graphics_toolkit');
    code = sprintf('%x', typecast(unicode2native(character, 'UTF-32LE'), 'uint32'));
    key = [toolkit '_' code];
    if ~isfield(known, key)
        is_listed = false;
        if strcmp(toolkit, 'gnuplot')
            % gnuplot takes a glyph from any installed font of these two formats.
            [status, formats] = system(['fc-list :outline=true:charset=' code ' fontformat 2>&1']);
            is_listed = status == 0;
        end
        if is_listed
            known.(key) = ~isempty(regexp(formats, 'TrueType|CFF', 'once'));
        else
            known.(key) = is_in_octaves_font(character);
        end
    end
    answer = known.(key);
end

function answer = is_in_octaves_font(character)
    % Octave measures each new text, and warns of a missing glyph.
    current = get(0, 'CurrentFigure');
    probe = swarmfit.internal.drawing.new_figure('off', 100);
    state = [warning('error', 'Octave:missing-glyph'), warning('off', 'Octave:substituted-glyph')];
    try
        text('Parent', axes('Parent', probe), 'Interpreter', 'none', 'String', character);
        answer = true;
    catch
        answer = false;
    end
    warning(state);
    delete(probe);
    set(0, 'CurrentFigure', current);
end
