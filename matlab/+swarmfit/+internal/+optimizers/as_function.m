function handle = as_function(given, argument)
    % AS_FUNCTION A handle for a handle, a function's name, or a cell of one with further arguments.
    if iscell(given) && ~isempty(given)
        inner = swarmfit.internal.optimizers.as_function(given{1}, argument);
        further = given(2:end);
        handle = @(varargin) inner(varargin{:}, further{:});
    elseif isa(given, 'function_handle')
        handle = given;
    else
        name = swarmfit.internal.options.function_name(given);
        if any(name > 127) || isempty(regexp(name, '^[A-Za-z][\w.]*$', 'once')) || isempty(which(char(given)))
            came = swarmfit.internal.values.describe(given);
            if ~isempty(name)
                came = ['''' name ''''];
            end
            error('swarmfit:input:class', '%s must be a function handle or the name of a function; got %s.', ...
                  argument, came);
        end
        handle = str2func(char(given));
    end
end
