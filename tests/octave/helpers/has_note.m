function answer = has_note(result, words)
    % HAS_NOTE Whether one of the notes of a fit or of a comparison has these words.
    answer = any(cellfun(@(note) has_text(note, words), result.notes));
end
