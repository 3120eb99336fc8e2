function seconds = median_seconds(action, runs)
    % MEDIAN_SECONDS The median wall time of some runs of ACTION.
    times = zeros(1, runs);
    for k = 1:runs
        started = tic();
        action();
        times(k) = toc(started);
    end
    seconds = median(times);
end
