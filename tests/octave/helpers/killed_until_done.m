function [outcome, kills] = killed_until_done(code, seed)
    % KILLED_UNTIL_DONE Runs CODE in one fresh Octave after another, killing each at a random moment, until one ends.
    %   CODE sets the variable outcome, and keeps its checkpoint in the current folder.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    rand('state', seed);
    for kills = 0:200
        % The clock starts inside Octave, and the moments grow later, so that a slow machine ends too.
        moment = rand() * (0.25 + 0.02 * kills);
        killer = sprintf('system(sprintf(''(sleep %f; kill -KILL %%d) >/dev/null 2>&1 &'', getpid()));', moment);
        ending = 'save(''-binary'', ''saving'', ''outcome''); rename(''saving'', ''outcome''); pause(60);';
        printed = run_octave(strjoin({['cd(''' folder ''');'], killer, code, ending}, newline()), '', 128 + 9);
        if exist(fullfile(folder, 'outcome'), 'file')
            outcome = getfield(load(fullfile(folder, 'outcome')), 'outcome'); %#ok<GFLD>
            return
        end
    end
    error('test:neverEnded', 'The run never ended: %s', printed);
end
