classdef Recorder < handle
    % RECORDER Keeps the arguments of each call of a function that it stands around.

    properties
        calls = {}
    end

    methods

        function wrapped = around(self, inner)
            wrapped = @(varargin) self.call(inner, varargin{:});
        end

        function varargout = call(self, inner, varargin)
            self.calls{end + 1} = varargin;
            [varargout{1:max(1, nargout)}] = inner(varargin{:});
        end

        function values = argument(self, index)
            % Those of all calls, one below another.
            values = cellfun(@(call) call{index}, self.calls, 'UniformOutput', false);
            values = vertcat(values{:});
        end

    end
end
