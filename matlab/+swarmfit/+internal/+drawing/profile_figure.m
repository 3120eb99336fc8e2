function handle = profile_figure(result, visible)
    % PROFILE_FIGURE Time for each particle by batch size and by launch shape, and the streams' timeline.

    on_gpu = strcmp(result.device, 'gpu');
    handle = swarmfit.internal.drawing.new_figure(visible, 400 + 260 * on_gpu);
    timings = result.table;
    rows_of = @(sweep) strcmp(timings.sweep, sweep);
    milliseconds = 1e3 * timings.seconds;
    band = [0.14, 0.76];
    sizes = timings.threads;
    swept = rows_of('threads');
    swept_label = 'Threads';
    picked = result.picked.threads;
    if on_gpu
        band = [0.55, 0.38];
        sizes = timings.blockSize;
        swept = rows_of('block');
        swept_label = 'Block size';
        picked = result.picked.blockSize;
        draw_timeline(handle, result);
    end

    batch = swarmfit.internal.drawing.count_panel(handle, [0.09, band(1), 0.38, band(2)], 'Particles in a batch', ...
                                                  'ms a particle', timings.particles(rows_of('batch')));
    curves = curve(batch, timings.particles(rows_of('batch')), milliseconds(rows_of('batch')), 'b');
    if on_gpu
        curves(2) = curve(batch, timings.particles(rows_of('streams')), milliseconds(rows_of('streams')), 'r');
        legend(batch, curves, {'One launch', 'A stream each'}, 'Location', 'northeast');
        decades = log10(milliseconds(rows_of('batch') | rows_of('streams')));
        set(batch, 'YScale', 'log', 'YLim', 10.^[floor(min(decades)), floor(max(decades)) + 1]);
    else
        set(batch, 'YLim', [0, 1.3 * max(milliseconds(rows_of('batch')))]);
    end
    title(batch, sprintf('%s, %d repetitions', result.deviceName, result.repetitions), 'Interpreter', 'none');

    shape = swarmfit.internal.drawing.count_panel(handle, [0.58, band(1), 0.38, band(2)], swept_label, ...
                                                  'ms a particle', [sizes(swept); picked]);
    set(shape, 'YLim', [0, 1.3 * max(milliseconds(swept | rows_of('picked')))]);
    curves = curve(shape, sizes(swept), milliseconds(swept), 'b');
    curves(2) = line(picked, 1e3 * result.picked.seconds, 'Parent', shape, 'Color', 'r', 'LineStyle', 'none', ...
                     'Marker', 's', 'MarkerSize', 7, 'LineWidth', 1.5);
    legend(shape, curves, {'Sweep', 'Picked'}, 'Location', 'southwest');
    title(shape, sprintf('A batch of %d', result.picked.particles));
end

function handle = curve(parent, x, y, colour)
    handle = line(x, y, 'Parent', parent, 'Color', colour, 'LineWidth', 1.5, 'Marker', 'o', 'MarkerSize', 4);
end

function draw_timeline(parent, result)
    timeline = result.timeline;
    streams = max(timeline.stream);
    handle = swarmfit.internal.drawing.panel(parent, [0.09, 0.09, 0.87, 0.31], 'Time (ms)', 'Stream', 'YDir', ...
                                             'reverse', 'YLim', [0.4, streams + 0.6], 'YTick', 1:streams);
    colours = [0.2, 0.4, 0.9; 0.6, 0.8, 1];
    for k = 1:numel(timeline.stream)
        line(1e3 * [timeline.start(k), timeline.stop(k)], timeline.stream([k, k]), 'Parent', handle, ...
             'Color', colours(1 + mod(floor((k - 1) / streams), 2), :), 'LineWidth', 8);
    end
    title(handle, sprintf('A launch for each particle: %d multiprocessors, %d registers, %.0f%% occupancy', ...
                          result.multiprocessors, result.registers, 100 * result.picked.occupancy));
end
