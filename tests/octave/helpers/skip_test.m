function skip_test(reason)
    % SKIP_TEST Ends a test that cannot run here.
    error('test:skip', '%s', reason);
end
