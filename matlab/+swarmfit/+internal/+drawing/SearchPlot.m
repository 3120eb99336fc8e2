classdef SearchPlot < handle
    % SEARCHPLOT The figure of an optimizer's PlotFcn, with a panel for each function.
    %   Without a display it is hidden. Closing it ends the plots, and not the search.

    properties (Constant)
        PACE = 0.1  % the share of the time between two pictures that drawing one may take
    end

    properties (Access = private)
        step_name = 'Iteration'
        functions  % [] for the built-in plot of the best cost
        panels = []
        lines = {}
        track = zeros(0, 3)  % the iteration, the best cost and the mean cost
        tracked = 0
        is_visible = false
        last_drawn
        rest = 0  % seconds from the last picture to the next
    end

    methods

        function self = SearchPlot(solver, given)
            if strcmp(solver, 'ga')
                self.step_name = 'Generation';
            end
            self.functions = cell(size(given));
            for k = 1:numel(given)
                name = swarmfit.internal.options.function_name(given{k});
                if any(strcmp(name, {'pswplotbestf', 'gaplotbestf'}))
                    continue
                elseif strncmp(name, 'gaplot', 6) && isempty(which(name))
                    error('swarmfit:option:unsupported', 'The one built-in PlotFcn is gaplotbestf; got %s.', name);
                end
                self.functions{k} = swarmfit.internal.optimizers.as_function(given{k}, 'PlotFcn');
            end
        end

        function answer = is_wanted(self)
            answer = ~isempty(self.functions);
        end

        function stop = update(self, values, flag, call)
            % CALL runs a user's function, and says whether that stops the search.
            stop = false;
            if self.is_wanted() && strcmp(flag, 'init') && ~self.open()
                self.functions = {};
            end
            if ~self.is_wanted() || ~all(ishghandle(self.panels))
                return
            end
            if self.tracked == size(self.track, 1)
                self.track(2 * self.tracked + 1, :) = 0;
            end
            self.tracked = self.tracked + 1;
            self.track(self.tracked, :) = [values.iteration, values.bestfval, values.meanfval];
            for k = find(~cellfun('isempty', self.functions))
                window = get(self.panels(k), 'Parent');
                set(0, 'CurrentFigure', window);
                set(window, 'CurrentAxes', self.panels(k));
                stop = call(self.functions{k}) || stop;
            end
            if ~strcmp(flag, 'iter') || (self.is_visible && toc(self.last_drawn) >= self.rest)
                self.draw(values.bestfval);
            end
        end

    end

    methods (Access = private)

        function is_open = open(self)
            self.is_visible = swarmfit.internal.drawing.has_display();
            visibility = {'off', 'on'};
            try
                window = swarmfit.internal.drawing.new_figure(visibility{1 + self.is_visible}, 540);
            catch failure
                warning('swarmfit:plot:failed', 'The plot failed, but not the search: %s', failure.message);
                is_open = false;
                return
            end
            set(0, 'CurrentFigure', window);
            count = numel(self.functions);
            across = ceil(sqrt(count));
            for k = 1:count
                panel = subplot(ceil(count / across), across, k);
                self.panels = [self.panels, panel];
                if isempty(self.functions{k})
                    self.lines{k} = plot(panel, 0, NaN, 'k.-', 0, NaN, 'b.');
                    legend(panel, {'Best', 'Mean'});
                    xlabel(panel, self.step_name);
                    ylabel(panel, 'Cost');
                end
            end
            is_open = true;
        end

        function draw(self, best)
            started = tic();
            shown = self.track(1:self.tracked, :);
            shown(~isfinite(shown)) = NaN;
            costs = shown(:, 2:3);
            scales = {'linear', 'log'};
            is_wide = all(costs(~isnan(costs)) > 0) && max(costs(:)) > 100 * min(costs(:));
            for k = find(cellfun('isempty', self.functions))
                set(self.panels(k), 'YScale', 'linear');
                set(self.lines{k}(1), 'XData', shown(:, 1), 'YData', costs(:, 1));
                set(self.lines{k}(2), 'XData', shown(:, 1), 'YData', costs(:, 2));
                set(self.panels(k), 'YScale', scales{1 + is_wide});
                title(self.panels(k), sprintf('Best cost: %g', best));
            end
            if self.is_visible
                drawnow();
            end
            self.rest = toc(started) / self.PACE;
            self.last_drawn = tic();
        end

    end
end
