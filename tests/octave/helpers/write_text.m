function write_text(file, text)
    % WRITE_TEXT Replaces a file's contents.
    handle = fopen(file, 'w');
    fwrite(handle, text);
    fclose(handle);
end
