function result = mutant_fit(varargin)
    % MUTANT_FIT A fit of kCaOff, and of g for each of two groups. The simulated mutant has half the g.
    result = steady_fit({steady_data(1), steady_data(2, 'g', 0.5)}, {'kCaOff', 'g'}, 'Group', {'wt', 'mutant'}, ...
                        'Separate', 'g', varargin{:});
end
