function assert_near(found, expected, tolerance)
    % ASSERT_NEAR Fails unless all values lie within the tolerance. A NaN fails, and so does another size.
    assert(~isempty(found) && (isscalar(expected) || isequal(size(found), size(expected))), ...
           'Found the size %s, expected %s.', mat2str(size(found)), mat2str(size(expected)));
    near = abs(found - expected) <= tolerance;
    assert(all(near(:)), 'Found %s, expected %s within %s.', ...
           mat2str(found(:, :), 6), mat2str(expected(:, :), 6), mat2str(tolerance(:, :), 3));
end
