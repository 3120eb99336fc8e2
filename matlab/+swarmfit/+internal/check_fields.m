function check_fields(result, is_comparison)
    % CHECK_FIELDS Refuses a result that lacks a field which we read, or in which one has another class or size.
    %   A row of a table has the names of fields, their class, and their size, in which NaN is any length and allows [].
    any_size = [NaN, NaN];
    check(result, {'names', 'texts', any_size; 'message', 'char', any_size});
    count = numel(result.names);
    if is_comparison
        check(result, {'groups', 'texts', [1, NaN]; 'verdict', 'char', any_size});
        later = numel(result.groups) - 1;
        check(result, {'gain gainSE', 'double', [count, 1]; 'ratio', 'double', [count, later]
                       'ci', 'double', [count, 2 * later]; 'threshold', 'double', [1, 1]
                       'reliable', 'logical', [1, 1]; 'notes', 'texts', any_size});
    else
        check(result, {'scale', 'double', [1, NaN]; 'goodCost history', 'double', [NaN, 1]});
        check(result, {'x lower upper', 'double', [1, count]; 'identifiable log10', 'logical', [1, count]
                       'names status', 'texts', [1, count]; 'ci', 'double', [count, 2]
                       'goodX', 'double', [NaN, count]; 'offset delay', 'double', size(result.scale)
                       'cost costSE chi2 dof pValue exitflag', 'double', [1, 1]; 'notes', 'texts', any_size
                       'lackOfFit reliable correlatedResiduals', 'logical', [1, 1]; 'options', 'struct', [1, 1]
                       'profiles', 'cell', any_size
                       'bootstrap model group data prediction predictionSE band', '', []});
        check_parts(result, count);
    end
    optional = {'method device swarmfitVersion', 'char', any_size
                'totalRepetitions failedFraction seed fullGain inflation', 'number', [1, 1]};
    for row = optional'
        names = regexp(row{1}, '\w+', 'match');
        for name = names(isfield(result, names))
            check(result, [name, row(2:3)']);
        end
    end
end

function check_parts(result, count)
    for profile = reshape(result.profiles, 1, [])
        check(profile{1}, {'name', 'char', [1, NaN]; 'values chi2', 'double', [NaN, 1]; 'threshold', 'double', [1, 1]
                           'ci', 'double', [1, 2]}, 'result.profiles');
    end
    if ~isequal(size(result.bootstrap), [0, 0])
        check(result.bootstrap, {'x', 'double', [NaN, count]; 'ci', 'double', [count, 2]}, 'result.bootstrap');
    end
    names = {'model', 'group', 'data', 'prediction', 'predictionSE', 'band'};
    if iscell(result.model)
        check(result, {strjoin(names), 'cell', size(result.scale)});
    else
        check(result, {'scale', 'double', [1, 1]});
    end
    for k = 1:numel(result.scale)
        one = result;
        for name = names(repmat(iscell(result.model), size(names)))
            one.(name{1}) = result.(name{1}){k};
        end
        check(one.model, {'time', 'double', [NaN, NaN]; 'kind', 'char', [1, NaN]}, 'result.model');
        try
            view = swarmfit.internal.drawing.model_axes(one.model);
        catch
            error('swarmfit:result:invalid', 'result.model must have the protocol and pCa of a filament; got others.');
        end
        check(one, {'group', 'char', [NaN, NaN]; 'data', 'double', [numel(view.x), NaN]
                    'prediction predictionSE band', 'double', size(one.data)});
    end
end

function check(value, table, owner)
    if nargin < 3
        owner = 'result';
    end
    for row = table'
        [names, kind, shape] = row{:};
        for name = regexp(names, '\w+', 'match')
            if ~(isstruct(value) && isscalar(value) && isfield(value, name{1}))
                error('swarmfit:result:invalid', ['%s must be as swarmfit.fit or swarmfit.compare made it; got one ' ...
                                                  'without the field %s.'], owner, name{1});
            elseif ~isempty(kind) && ~is_like(value.(name{1}), kind, shape)
                error('swarmfit:result:invalid', '%s.%s must be %s, of size %s; got %s.', owner, name{1}, kind, ...
                      strrep(sprintf('%dx%d', shape), 'NaN', 'N'), swarmfit.internal.values.describe(value.(name{1})));
            end
        end
    end
end

function answer = is_like(value, kind, shape)
    % No result is near this size, but Octave holds a range or a diagonal matrix of any size in short.
    is_left_empty = any(isnan(shape)) && isequal(size(value), [0, 0]);
    answer = ~isobject(value) && ismatrix(value) && (is_left_empty || all(size(value) == shape | isnan(shape))) && ...
             max([size(value), numel(value)]) <= 2^28;
    switch kind
        case 'texts'
            answer = answer && iscellstr(value) && all(cellfun('size', value(:), 1) <= 1);
        case 'char'
            answer = answer && ischar(value) && size(value, 1) <= 1;
        case {'cell', 'struct'}
            answer = answer && isa(value, kind);
        otherwise
            answer = answer && isreal(value) && ~issparse(value) && ...
                     (isa(value, kind) || (strcmp(kind, 'number') && isnumeric(value)));
    end
end
