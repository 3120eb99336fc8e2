function labels = group_labels(groups)
    % GROUP_LABELS Each label of GROUPS once, in the order in which they first come; none for ''.
    groups = cellstr(groups);
    is_first = arrayfun(@(k) ~isempty(groups{k}) && ~any(strcmp(groups(1:k - 1), groups{k})), 1:numel(groups));
    labels = reshape(groups(is_first), 1, []);
end
