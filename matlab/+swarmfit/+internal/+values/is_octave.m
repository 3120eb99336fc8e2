function answer = is_octave()
    % IS_OCTAVE True in GNU Octave and false in MATLAB.
    answer = exist('OCTAVE_VERSION', 'builtin') > 0;
end
