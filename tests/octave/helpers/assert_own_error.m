function assert_own_error(action)
    % ASSERT_OWN_ERROR Fails unless the error of RAISE comes through ACTION unchanged.
    try
        action();
    catch failure
        assert(strcmp(failure.identifier, 'lab:own') && strcmp(failure.message, 'It is 100% the user''s.'), ...
               '%s gave %s: %s', func2str(action), failure.identifier, failure.message);
        return
    end
    error('test:noError', '%s raised no error.', func2str(action));
end
