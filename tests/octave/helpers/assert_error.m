function assert_error(action, identifier, words)
    % ASSERT_ERROR Fails unless ACTION raises swarmfit:IDENTIFIER with these words in its message.
    try
        action();
    catch failure
        assert(strcmp(failure.identifier, ['swarmfit:' identifier]) && has_text(failure.message, words), ...
               '%s gave %s: %s', func2str(action), failure.identifier, failure.message);
        return
    end
    error('test:noError', '%s raised no error.', func2str(action));
end
