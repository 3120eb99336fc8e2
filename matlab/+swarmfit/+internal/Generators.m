classdef Generators
    % GENERATORS The state of the host's random numbers, on which an objective's costs may depend.

    properties (Constant)
        OCTAVE_NAMES = {'rand', 'randn', 'rande', 'randg', 'randp'}
        OCTAVE_LENGTH = 625
    end

    methods (Static)

        function state = snapshot()
            % In the form of MATLAB's output.rngstate.
            if swarmfit.internal.is_octave()
                states = cellfun(@(name) feval(name, 'state'), swarmfit.internal.Generators.OCTAVE_NAMES, ...
                                 'UniformOutput', false);
                state = struct('Type', 'octave', 'State', vertcat(states{:}));
            else
                stream = RandStream.getGlobalStream();
                state = struct('Type', stream.Type, 'State', stream.State);
            end
        end

        function restore(state)
            now = swarmfit.internal.Generators.snapshot();
            if ~(isstruct(state) && isscalar(state) && isfield(state, 'State') && isnumeric(state.State) && ...
                 numel(state.State) == numel(now.State))
                error('swarmfit:input:value', 'rngstate must be an output.rngstate of this generator; got %s.', ...
                      swarmfit.internal.describe(state));
            end
            if swarmfit.internal.is_octave()
                names = swarmfit.internal.Generators.OCTAVE_NAMES;
                states = reshape(state.State, swarmfit.internal.Generators.OCTAVE_LENGTH, []);
                for k = 1:numel(names)
                    feval(names{k}, 'state', states(:, k));
                end
            else
                stream = RandStream.getGlobalStream();
                stream.State = reshape(cast(state.State, class(now.State)), size(now.State));
            end
        end

        function numbers = pack()
            % For a checkpoint: 32-bit words, which doubles hold exactly.
            state = swarmfit.internal.Generators.snapshot();
            numbers = double(typecast(state.State(:), 'uint32'));
        end

        function unpack(numbers)
            % A checkpoint from another host or generator leaves this one alone.
            state = swarmfit.internal.Generators.snapshot();
            if numel(numbers) == numel(swarmfit.internal.Generators.pack())
                state.State = typecast(uint32(numbers), class(state.State));
                swarmfit.internal.Generators.restore(state);
            end
        end

    end
end
