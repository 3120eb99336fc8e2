function model = small_filament(varargin)
    % SMALL_FILAMENT Four units under ten times the test transient: quick, and with little noise.
    model = swarmfit.filament();
    model = swarmfit.filament('Calcium', model.calcium(1:301, :) .* [1, 10], 'Units', 4, 'Time', 0:10:300, varargin{:});
end
