function cost = bowl(x)
    % BOWL 0 at 1, 2, 3, ..., for each row.
    cost = sum((x - (1:size(x, 2))).^2, 2);
end
