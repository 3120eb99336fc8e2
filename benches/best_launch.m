function seconds = best_launch(printed, method, particles)
    % BEST_LAUNCH The GPU yardstick's shortest time for a method and a batch, from what it printed.
    found = regexp(printed, sprintf('%s +%d x 1024[^:]*: +([0-9.]+) ms a batch', method, particles), 'tokens');
    seconds = min(str2double([found{:}])) / 1e3;
end
