function check_twitch(force, se, printed)
    % CHECK_TWITCH Compares independent particles, one in each row, with the twitch that the GPU yardstick printed.
    filaments = 262144;
    numbers = regexp(printed, 'force([^\n]*)', 'tokens', 'once');
    truth = sscanf(numbers{1}, '%f')';
    at = 1 + [50, 100, 150, 200, 300, 500];
    % The yardstick rounds to four places.
    tolerance = 4 * sqrt(mean(se(:, at).^2, 1) * (1 / size(force, 1) + 1024 / filaments)) + 5e-5;
    assert_near(mean(force(:, at), 1), truth, tolerance);
end
