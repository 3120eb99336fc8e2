function text = source_of(given)
    % SOURCE_OF The code of the user's files that a function handle names, and of those that they name in turn.
    %   A checkpoint keeps a digest of it. Lines of comment and white space are left out, so that they may change.
    %   GIVEN may also be a name, or a cell of such. Anything else has no code.

    waiting = names_in(given, 0);
    [seen, text] = deal({}, '');
    while ~isempty(waiting)
        name = waiting{1};
        seen{end + 1} = name; %#ok<AGROW>
        code = code_of(name);
        text = [text, code]; %#ok<AGROW>
        waiting = setdiff([waiting, words_in(code)], seen);
    end
    text = regexprep(text, '\s', '');
end

function names = names_in(given, depth)
    names = {};
    if iscell(given)
        names = cellfun(@(item) names_in(item, depth + 1), given(:)', 'UniformOutput', false);
        names = [{}, names{:}];
    elseif isa(given, 'function_handle')
        names = words_in(func2str(given));
        facts = functions(given);
        if isfield(facts, 'workspace') && iscell(facts.workspace) && ~isempty(facts.workspace) && depth < 8
            % An anonymous function may have captured other handles. The names of its variables are no functions.
            captured = struct2cell(facts.workspace{1});
            captured = captured(cellfun(@(value) isa(value, 'function_handle'), captured));
            names = [setdiff(names, fieldnames(facts.workspace{1})'), names_in(captured, depth + 1)];
        end
    elseif swarmfit.internal.values.is_text(given)
        names = words_in(char(given));
    end
    names = reshape(unique(names), 1, []);
end

function words = words_in(code)
    code(code > 127) = ' ';  % Octave's regexp refuses text that is not UTF-8
    words = regexp(code, '[A-Za-z]\w*(\.[A-Za-z]\w*)*', 'match');
end

function code = code_of(name)
    % Empty for what is no function of the user's. A script may be the one that calls the search, with its limits.
    code = '';
    file = file_of(name);
    ours = fileparts(fileparts(fileparts(fileparts(mfilename('fullpath')))));
    theirs = {fullfile(matlabroot(), 'toolbox'), fullfile(matlabroot(), 'share', 'octave'), ...
              fullfile(ours, '+swarmfit')};
    if numel(file) > 2 && strcmp(file(end - 1:end), '.m') && ~any(cellfun(@(root) startsWith(file, root), theirs))
        code = fileread(file);
        code(code > 127) = '?';
        code = regexprep(code, '^\s*[%#][^\n]*', '', 'lineanchors');
        if isempty(regexp(code, '^\s*function\>', 'once'))
            code = '';
        end
    end
end

function file = file_of(varargin)
    % It has no other variable that the name could mean.
    try
        file = which(varargin{1});
    catch
        file = '';  % Octave parses the file, which may have mistakes and yet never be called
    end
end
