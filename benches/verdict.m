function text = verdict(is_met, target)
    % VERDICT Whether a target, given in words, was met.
    outcomes = {'MISSED', 'met'};
    text = sprintf('(target %s: %s)', target, outcomes{1 + is_met});
end
