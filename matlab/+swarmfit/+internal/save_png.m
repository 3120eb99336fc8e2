function save_png(handle, file)
    % SAVE_PNG Prints a figure to a PNG file of any name.

    % Octave's print passes its file name through a shell, so it gets a plain one.
    plain = [tempname() '.png'];
    driver = '-dpng';
    if swarmfit.internal.is_octave() && strcmp(feval('graphics_toolkit', handle), 'gnuplot')
        driver = '-dpngcairo';  % needs no Ghostscript
    end
    advice = warning('off', 'print:nogs');
    cleanup = onCleanup(@() warning(advice));
    set(handle, 'PaperPositionMode', 'auto');
    print(handle, driver, '-r100', plain);

    source = fopen(plain, 'r');
    bytes = fread(source, Inf, '*uint8');
    fclose(source);
    delete(plain);
    [target, reason] = fopen(file, 'w');
    if target < 0
        error('swarmfit:file:access', '''%s'' cannot be written: %s.', file, reason);
    end
    fwrite(target, bytes);
    fclose(target);
end
