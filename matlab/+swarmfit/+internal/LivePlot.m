classdef LivePlot < handle
    % LIVEPLOT Shows a fit as it runs, within a share of its time, and saves the last picture.
    %   A fault in the graphics ends the plot with a warning, and never the fit.

    properties (Constant)
        SHARE = 0.05           % of the run that drawing may take; half of what is promised
        OPENING_SECONDS = 0.5  % a guess at what opening a figure costs
    end

    properties
        seconds = 0  % spent on drawing so far
    end

    properties (Access = private)
        job
        live
        parts = []  % the figure and its lines, once it is open
        last_seconds = 0
    end

    methods

        function self = LivePlot(job)
            self.job = job;
            self.live = job.options.plot && swarmfit.internal.has_display();
        end

        function update(self, state)
            if ~self.live
                return
            end
            if isempty(self.parts)
                % A short fit gets only its last picture.
                due = self.OPENING_SECONDS <= self.SHARE * (state.seconds + state.secondsLeft / 2);
            else
                due = self.seconds + self.last_seconds <= self.SHARE * state.seconds;
            end
            if due
                self.guarded(@() self.draw('on'));
            end
        end

        function finish(self)
            file = self.job.options.plotFile;
            if self.live
                self.guarded(@() self.draw('on'));
            end
            if ~isempty(file)
                self.guarded(@() self.save_as(file));
            end
        end

    end

    methods (Access = private)

        function guarded(self, action)
            try
                action();
            catch failure
                self.live = false;
                warning('swarmfit:plot:failed', 'The plot failed, but not the fit: %s', failure.message);
            end
        end

        function draw(self, visible)
            if ~isempty(self.parts) && ~all(ishghandle([self.parts.model, self.parts.history]))
                self.live = false;  % the user closed it
                return
            end
            started = tic();
            opening = isempty(self.parts);
            [state, prediction, history] = pso_mex('fit_progress', self.job.handle);
            if opening
                self.parts = swarmfit.internal.fit_figure(self.job, state.iterations, visible);
            end
            history(~isfinite(history)) = NaN;
            set(self.parts.model, 'YData', prediction);
            set(self.parts.history, 'XData', 1:numel(history), 'YData', history);
            if strcmp(visible, 'on')
                drawnow();
            end
            self.last_seconds = toc(started) / (1 + 3 * opening);
            self.seconds = self.seconds + toc(started);
        end

        function save_as(self, file)
            if ~self.live
                self.parts = [];
                self.draw('off');
                hidden = self.parts.figure;
                cleanup = onCleanup(@() close(hidden));
            end
            swarmfit.internal.save_png(self.parts.figure, file);
        end

    end
end
