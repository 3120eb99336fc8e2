function sweep_cases(count, seed, first)
    % SWEEP_CASES The sweep's child: about COUNT spoilt calls for each row of the tables, from the case FIRST on.
    %   The file 'current' names the case under way, and 'faults' gets a line for each that goes wrong.
    warning('off', 'all');
    values = bad_values();
    targets = [arrayfun(@public_target, public_calls('cpu')); arrayfun(@command_target, gateway_calls())];
    names = unique(regexp([project_text('src/mex', '*.rs'), project_text('matlab', '*.m')], ...
                          '(?<=["''])(pCa|[A-Z][A-Za-z0-9]*)(?=["''])', 'match'));
    number = 0;
    for target = targets'
        rand('state', [seed, double(target.name)]);
        % Asking which names are options takes time too, so a small sweep asks about some only.
        cases = plan(target, names(rand(size(names)) < target.has_options * count * target.share / 500), values, count);
        for one = cases(max(1, first - number):end)
            write_text('current', sprintf('%d %s: %s', number + one.index, target.name, one.text));
            fault = attempt(target, one);
            if ~isempty(fault)
                file = fopen('faults', 'a');
                fprintf(file, '%s: %s: %s\n', target.name, one.text, fault(1:min(end, 200)));
                fclose(file);
            end
        end
        number = number + numel(cases);
    end
    write_text('done', sprintf('%d', number));
end

function target = public_target(row)
    target = struct('name', row.name, 'make', @() row.given, 'run', @(given) call_public(row.name, given), ...
                    'share', row.share, 'has_options', ~strcmp(row.name, 'pso_mex'));
end

function target = command_target(row)
    target = struct('name', row.name, 'make', row.make, 'run', @(given) run_command(row.name, given), ...
                    'share', 0.2, 'has_options', false);
end

function run_command(name, given)
    pso_mex(name, given{:});
end

function cases = plan(target, names, values, count)
    % The call as it is, each count of arguments, and then spoilt arguments, options and fields of structs in turn.
    given = target.make();
    [places, options, fields] = deal({});
    for k = 1:numel(given)
        places(end + 1, :) = {sprintf('argument %d', k), @(all, value) replaced(all, k, value), true}; %#ok<AGROW>
        for name = field_names(given{k})
            spoil = @(all, value) with_field(all, k, name{1}, value);
            fields(end + 1, :) = {sprintf('field %s of argument %d', name{1}, k), spoil, false}; %#ok<AGROW>
        end
    end
    for name = names(cellfun(@(name) is_option(target, name), names))
        options(end + 1, :) = {name{1}, @(all, value) with_option(all, name{1}, value), true}; %#ok<AGROW>
    end
    cases = one_case('an argument too many', @(all) [all, {values(1).value}], 'refusal');
    if target.share * count >= 1
        cases(end + 1) = one_case('as it is', @(all) all, 'success');
        for kept = 0:numel(given) - 1
            cases(end + 1) = one_case(sprintf('%d arguments', kept), @(all) all(1:kept), 'either'); %#ok<AGROW>
        end
    end
    for sites = {places, options, fields}
        total = size(sites{1}, 1) * numel(values);
        for pick = randperm(total, min(total, ceil(count * target.share / 3)))
            [at, which] = ind2sub([size(sites{1}, 1), numel(values)], pick);
            [site, spoil, is_checked] = sites{1}{at, :};
            % swarmfit.options only gathers values; the solver checks them.
            must_fail = is_checked && values(which).is_hopeless && ~strcmp(target.name, 'options');
            outcomes = {'either', 'refusal'};
            value = values(which).value;
            text = sprintf('%s = bad value %d, %s', site, which, swarmfit.internal.values.describe(value));
            cases(end + 1) = one_case(text, @(all) spoil(all, value), outcomes{1 + must_fail}); %#ok<AGROW>
        end
    end
    indices = num2cell(1:numel(cases));
    [cases.index] = indices{:};
end

function one = one_case(text, spoil, expected)
    one = struct('text', text, 'spoil', spoil, 'expected', expected);
end

function names = field_names(value)
    names = {};
    if isstruct(value)
        names = fieldnames(value)';
    end
end

function given = replaced(given, index, value)
    given{index} = value;
end

function given = with_field(given, index, name, value)
    changed = given{index};
    changed.(name) = value;
    given{index} = changed;
end

function given = with_option(given, name, value)
    if ~isempty(given) && isstruct(given{end}) && ~isfield(given{end}, 'format')
        given = with_field(given, numel(given), name, value);
    else
        given = [given, {name, value}];
    end
end

function answer = is_option(target, name)
    answer = true;
    try
        target.run(with_option(target.make(), name, {{{{{{1}}}}}}));
    catch failure
        answer = isempty(regexp(failure.identifier, 'option:un|input:count|invalid-fun-call', 'once'));
    end
end

function fault = attempt(target, one)
    fault = '';
    given = one.spoil(target.make()); %#ok<NASGU>
    try
        evalc('target.run(given);');
        if strcmp(one.expected, 'refusal')
            fault = 'it was accepted';
        end
    catch failure
        % The user's own function may fail too.
        is_proper = ~isempty(regexp(failure.identifier, '^swarmfit:(?!host:internal)|^lab:own$', 'once'));
        if ~is_proper || strcmp(one.expected, 'success')
            fault = sprintf('[%s] %s', failure.identifier, strtok(failure.message, newline()));
        end
    end
end
