function tests = test_plot()
    tests = localfunctions();
end

function without_a_display_nothing_is_drawn()
    printed = run_octave('quick_fit(ones(31, 1), ''Plot'', true); fprintf(''%d'', numel(get(0, ''Children'')));', ...
                         'env -u DISPLAY');
    assert(strcmp(printed, '0'), printed);
end

function a_picture_is_saved_under_any_name_without_a_display()
    need_program('gnuplot');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'a "b" $(c); `d`.png');
    run_octave(sprintf('quick_fit(ones(31, 1), ''Plot'', ''%s''); assert(isempty(get(0, ''Children'')));', file), ...
               'env -u DISPLAY');
    pixels = double(imread(file));
    for colour = [0, 0, 255; 255, 0, 0; 0, 255, 255]'
        distance = max(abs(pixels - reshape(colour, 1, 1, 3)), [], 3);
        assert(nnz(distance < 60) > 50, 'No %s in the picture.', mat2str(colour));
    end
end

function the_live_plot_and_a_study_give_an_own_model_no_units()
    need_program('gnuplot');
    model = line_model('Input', [0, 1; 9, 2]);
    job = struct('models', {{model}}, 'groups', {{''}}, 'data', {{(1:10)'}});
    parts = swarmfit.internal.drawing.fit_figure(job, {{}}, 'off');
    cleanup = onCleanup(@() close(parts.figure));
    study = swarmfit.resolution(model, [1, 1], 'Repetitions', [32, 64], 'Display', 'off', 'Plot', false);
    handle = swarmfit.internal.drawing.resolution_figure(study, model, 'off');
    study_cleanup = onCleanup(@() close(handle));
    words = cellfun(@char, get(findall([parts.figure, handle], 'Type', 'text'), 'String'), 'UniformOutput', false);
    assert(nnz(strcmp(words, 'Time')) == 3 && isempty(regexp([words{:}], '\(ms\)|Force|Calcium', 'once')));
end

function the_live_plot_overlays_groups_on_a_falling_pca_axis()
    need_program('xvfb-run');
    code = strjoin({'warning(''error'', ''swarmfit:plot:failed''); r = mutant_fit(''Plot'', true);'
                    'panel = findobj(0, ''XDir'', ''reverse'');'
                    'assert(isscalar(panel) && strcmp(get(get(panel, ''XLabel''), ''String''), ''pCa''));'
                    'curves = flipud(findobj(panel, ''LineStyle'', ''-'', ''Type'', ''line''));'
                    'assert(isequal(get(curves(2), ''YData'')(:), flipud(r.prediction{2})));'
                    'assert(~isequal(get(curves(1), ''Color''), get(curves(2), ''Color'')));'
                    'assert(strcmp(get(swarmfit.plot(r), ''Visible''), ''on''));'}, newline());
    printed = run_octave(code, 'xvfb-run -a');
    assert(~has_text(printed, 'logarithmic'), printed);
end

function with_a_display_the_plot_opens_early_and_shows_the_result()
    need_program('xvfb-run');
    % The cost falls by 1 once a figure is open, which shows in the history if that is during the search.
    code = strjoin({'cost = @(y, d) 2 + y(9) / 10 - numel(get(0, ''Children''));'
                    'r = quick_fit(linspace(0, 1, 31), ''Plot'', true, ''Cost'', cost);'
                    'assert(r.history(2) < 2);'
                    'of = @(colour) get(findobj(0, ''Type'', ''line'', ''Color'', colour), {''YData''});'
                    'has = @(colour, y) any(cellfun(@(drawn) isequal(drawn(:), y), of(colour)));'
                    'm = small_filament();'
                    'assert(has([0 0 1], r.prediction) && has([1 0 0], r.data));'
                    'assert(has([0 1 1], m.calcium(:, 2)) && has([0 0 0], r.history));'
                    'panels = findobj(0, ''Type'', ''axes'', ''Tag'', '''');'
                    'assert(numel(panels) == 3);'
                    'for a = panels'', assert(~isempty(get(get(a, ''XLabel''), ''String''))); end'
                    'for a = panels'', assert(~isempty(get(get(a, ''YLabel''), ''String''))); end'}, newline());
    run_octave(code, 'xvfb-run -a');
end
