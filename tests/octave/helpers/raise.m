function varargout = raise(varargin) %#ok<STOUT>
    % RAISE A user's function that fails.
    error('lab:own', 'It is 100%% the %s.', 'user''s');
end
