function answer = has_desktop()
    % HAS_DESKTOP True where output goes to the command window of MATLAB's or Octave's desktop.
    if swarmfit.internal.values.is_octave()
        answer = feval('isguirunning');
    else
        answer = usejava('desktop');
    end
end
