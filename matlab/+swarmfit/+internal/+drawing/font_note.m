function sentences = font_note(names)
    % FONT_NOTE A sentence that explains the marks of name_label, if any of NAMES gets them.
    sentences = {};
    if ~isequal(cellfun(@swarmfit.internal.drawing.legible, names, 'UniformOutput', false), names)
        sentences = {'Characters without a font are shown as ?, and #k means names{k}.'};
    end
end
