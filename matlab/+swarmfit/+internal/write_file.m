function write_file(file, bytes)
    % WRITE_FILE Replaces a file's contents, or raises an error that names it.
    [target, reason] = fopen(file, 'w');
    if target >= 0
        % A full disk shows only once the buffer is written, which seeking forces.
        is_whole = fwrite(target, bytes) == numel(bytes) && fseek(target, 0, 'eof') == 0 && ...
                   ftell(target) == numel(bytes);
        if fclose(target) == 0 && is_whole
            return
        end
        reason = 'not all of it was stored, so the disk may be full';
    elseif isfolder(file)
        reason = 'it is a folder';
    end
    error('swarmfit:file:access', '''%s'' cannot be written: %s.', file, reason);
end
