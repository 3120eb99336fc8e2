function cost = failing_cost(~, ~) %#ok<STOUT>
    % FAILING_COST A user's cost function that raises its own error.
    error('swarmfit:mine:own', 'These are my words.');
end
