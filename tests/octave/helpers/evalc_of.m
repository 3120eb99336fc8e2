function printed = evalc_of(action) %#ok<INUSD>
    % EVALC_OF What ACTION prints.
    printed = evalc('action();');
end
