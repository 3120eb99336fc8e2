function mebibytes = peak_mebibytes()
    % PEAK_MEBIBYTES The most memory that this process has held so far, where Linux tells.
    mebibytes = NaN;
    if exist('/proc/self/status', 'file')
        mebibytes = str2double(regexp(fileread('/proc/self/status'), 'VmHWM:\s*(\d+)', 'tokens', 'once')) / 1024;
    end
end
