function result = in_release(name, varargin)
    % IN_RELEASE What the function NAME returns in another Octave, which has the first release in place of this one.
    %   benches/run builds that release from the repository's history. Without it the result is empty.

    here = fileparts(mfilename('fullpath'));
    release = fullfile(here, '..', 'build', 'release', 'matlab');
    result = [];
    if ~exist(fullfile(release, 'pso_mex.mex'), 'file')
        return
    end
    file = [tempname(), '.mat'];
    folders = {release, here, fullfile(here, '..', 'tests', 'octave', 'helpers')}; %#ok<NASGU>
    save('-v7', file, 'name', 'varargin', 'folders');
    remove = onCleanup(@() delete(file));
    setenv('SWARMFIT_BENCH_CALL', file);
    code = ['file = getenv("SWARMFIT_BENCH_CALL"); load(file); addpath(folders{:}); ', ...
            'result = feval(name, varargin{:}); save("-v7", file, "result");'];
    [status, printed] = system(['${OCTAVE:-octave-cli} --eval ''', code, ''' 2>&1']);
    assert(status == 0, 'The release failed: %s', printed);
    stored = load(file);
    result = stored.result;
end
