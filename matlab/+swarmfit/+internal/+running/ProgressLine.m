classdef ProgressLine < handle
    % PROGRESSLINE Prints a run's progress: in place for a person, line by line for a file.

    properties (Access = private)
        enabled
        in_place
        next_due = 0      % seconds into the run
        shown_length = 0  % of the line that the next one replaces
    end

    methods

        function self = ProgressLine(job)
            self.enabled = job.options.progress;
            self.in_place = job.options.terminal || swarmfit.internal.drawing.has_desktop();
        end

        function update(self, state)
            if ~self.enabled || state.seconds < self.next_due
                return
            end
            if self.in_place
                self.replace(state.line);
                self.next_due = state.seconds + 0.2;
            else
                fprintf('%s\n', state.line);
                self.next_due = state.seconds + max(5, state.seconds / 10);
            end
            if swarmfit.internal.values.is_octave()
                feval('fflush', 1);
            end
        end

        function finish(self)
            self.replace('');
        end

    end

    methods (Access = private)

        function replace(self, text)
            % A terminal's backspace only moves, so spaces wipe what a longer line left.
            back = repmat(char(8), 1, self.shown_length);
            fprintf('%s', [back, blanks(self.shown_length), back, text]);
            self.shown_length = numel(text);
        end

    end
end
