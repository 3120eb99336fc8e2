function assert_warning(action, identifier, words)
    % ASSERT_WARNING Fails unless ACTION warns. It turns the warning into an error, as a user may.
    before = warning('error', ['swarmfit:' identifier]);
    cleanup = onCleanup(@() warning(before));
    assert_error(action, identifier, words);
end
