function position = stacked(area, row, count)
    % STACKED The position of one of COUNT panels that share AREA, from the top.
    gap = 0.05;
    height = (area(4) - gap * (count - 1)) / count;
    position = [area(1), area(2) + (count - row) * (height + gap), area(3), height];
end
