function colour = group_colour(groups, label)
    % GROUP_COLOUR The colour of one of the labels in GROUPS, in the order in which they first come.
    %   These are Okabe and Ito's, which colour-blind readers can tell apart. They repeat after seven.
    palette = [0, 114, 178; 213, 94, 0; 0, 158, 115; 204, 121, 167; 230, 159, 0; 86, 180, 233; 0, 0, 0] / 255;
    before = groups(1:find(strcmp(groups, label), 1) - 1);
    colour = palette(1 + mod(numel(unique(before)), size(palette, 1)), :);
end
