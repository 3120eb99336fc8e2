function words = drawn_words(handle)
    % DRAWN_WORDS All the texts of a figure but its axes' labels, end to end.
    words = cellfun(@char, get(flipud(findobj(handle, 'Type', 'text')), {'String'}), 'UniformOutput', false);
    words = [words{:}];
end
