function [folder, cleanup] = scratch_folder()
    % SCRATCH_FOLDER A new folder, which goes with its files when CLEANUP does.
    folder = tempname();
    mkdir(folder);
    cleanup = onCleanup(@() rmdir(folder, 's'));
end
