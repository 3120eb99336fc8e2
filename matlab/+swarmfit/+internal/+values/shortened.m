function words = shortened(words, most)
    % SHORTENED WORDS within MOST characters. The middle goes, since names often differ at their ends.
    starts = 1:numel(words);
    if swarmfit.internal.values.is_octave()
        starts = find(words < 128 | words >= 192);  % its characters are the bytes of UTF-8
    end
    if numel(starts) > most
        kept = floor((most - 3) / 2);
        words = [words(1:starts(kept + 1) - 1), '...', words(starts(end - kept + 1):end)];
    end
end
