function save_png(handle, file, resolution)
    % SAVE_PNG Prints a figure to a PNG file of any name, by default with 100 dots an inch.
    if nargin < 3
        resolution = 100;
    end

    % Octave's print passes its file name through a shell, so it gets a plain one.
    plain = [tempname() '.png'];
    driver = '-dpng';
    if swarmfit.internal.values.is_octave() && strcmp(feval('graphics_toolkit', handle), 'gnuplot')
        driver = '-dpngcairo';  % needs no Ghostscript
        restore = enlarge(handle, resolution / 100); %#ok<NASGU>
    end
    advice = warning('off', 'print:nogs');
    cleanup = onCleanup(@() warning(advice));
    set(handle, 'PaperPositionMode', 'auto');
    print(handle, driver, sprintf('-r%d', resolution), plain);

    source = fopen(plain, 'r');
    bytes = fread(source, Inf, '*uint8');
    fclose(source);
    delete(plain);
    pso_mex('write_file', file, bytes);
end

function restore = enlarge(handle, factor)
    % gnuplot gives a pixel for each of the figure's, whatever the resolution. So all grows until RESTORE goes.
    changes = {};
    if factor ~= 1
        changes = {handle, 'Position', {get(handle, 'Position')}};
        for name = {'FontSize', 'LineWidth', 'MarkerSize'}
            owners = findall(handle, '-property', name{1});
            changes(end + 1, :) = {owners, name{1}, get(owners, name)}; %#ok<AGROW>
        end
    end
    restore = onCleanup(@() apply(changes, 1));
    apply(changes, factor);
end

function apply(changes, factor)
    for k = 1:size(changes, 1)
        set(changes{k, 1}, changes(k, 2), cellfun(@(value) factor * value, changes{k, 3}, 'UniformOutput', false));
    end
end
