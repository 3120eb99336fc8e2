function tests = test_result_plot()
    tests = localfunctions();
end

function the_figure_has_the_results_numbers()
    result = mutant_fit('Profile', 'g');
    [handle, cleanup] = plotted(result); %#ok<ASGLU>
    of = @(tag, property) drawn(handle, tag, property);
    [data, y] = deal(flipud([result.data{:}]), flipud([result.prediction{:}]));
    assert(isequal(of('data', 'YData'), data) && isequal(of('prediction', 'YData'), y));
    assert_near(of('residual', 'YData'), (data - y) / 0.005, 1e-12);
    bars = of('sigma', 'YData');
    assert_near(bars(2:3:end, :) - bars(1:3:end, :), 0.01, 1e-12);
    band = of('band', 'YData');
    assert_near(band(1:13, :), y - flipud([result.band{:}]), 1e-12);
    assert(isequal(of('history', 'YData'), result.history));
    assert(isequal(of('rise', 'XData'), [result.profiles{1}.values, result.profiles{2}.values]));

    free = result.identifiable;
    share = @(x) log(x ./ result.lower(free)) ./ log(result.upper(free) ./ result.lower(free));
    assert_near([of('best', 'XData'); of('interval', 'XData')], share([result.x(free); result.ci(free, :)']), 1e-12);

    % The groups share a panel, in two colours.
    assert(strcmp(get(findobj(handle, 'Tag', 'fit'), 'XDir'), 'reverse'));
    assert(size(unique(of('prediction', 'Color')', 'rows'), 1) == 2);
end

function what_is_not_determined_is_marked_and_gets_no_interval()
    result = steady_fit(steady_data(1), {'kCaOn', 'kCaOff', 'g'}, 'Sigma', []);
    [handle, cleanup] = plotted(result); %#ok<ASGLU>
    assert(numel(strfind(drawn_words(handle), 'not determined')) == 2);
    assert(isscalar(findobj(handle, 'Tag', 'interval')) && isempty(findobj(handle, 'Tag', 'sigma')));
    assert_near(drawn(handle, 'residual', 'YData'), flipud(result.data - result.prediction), 0);
end

function unlike_experiments_get_their_own_panels_and_the_rest_are_counted()
    t = (0:9)';
    models = {line_model('Channels', 7), line_model('Channels', 7), line_model('Time', 3)};
    result = line_fit(models, {t * (1:7), t * (1:7), 3}, 'Sigma', 0.1);
    [handle, cleanup] = plotted(result); %#ok<ASGLU>
    assert(numel(findobj(handle, 'Tag', 'fit')) == 12 && has_text(drawn_words(handle), 'first 12 of 15 panels'));
    [handle, cleanup] = plotted(result, 'experiments', 2, struct('Channels', [6, 7]), 'Parameters', 'b'); %#ok<ASGLU>
    assert(isequal(drawn(handle, 'data', 'YData'), t * [6, 7]) && isscalar(findobj(handle, 'Tag', 'best')));
end

function of_many_parameters_the_first_are_shown()
    names = arrayfun(@(k) sprintf('p%d', k), 1:50, 'UniformOutput', false);
    model = line_model('Parameters', names, 'Lower', zeros(1, 50), 'Upper', ones(1, 50));
    result = line_fit(model, ones(10, 1), 'Intervals', false);
    [handle, cleanup] = plotted(result); %#ok<ASGLU>
    words = drawn_words(handle);
    assert(numel(findobj(handle, 'Tag', 'best')) == 40 && has_text(words, 'first 40 of 50 parameters'));
    assert(has_text(words, 'no intervals') && isempty(findobj(handle, 'Tag', 'band')));
end

function a_name_stands_for_its_copy_in_each_group()
    result = mutant_fit('Profile', true);
    for choice = {'g', {'wt.g'}; 2, 1}
        [handle, cleanup] = plotted(result, 'Parameters', choice{1}); %#ok<ASGLU>
        assert(isequal(choice{2}, numel(findobj(handle, 'Tag', 'best')), numel(findobj(handle, 'Tag', 'profile'))));
    end
end

function a_comparison_shows_gains_threshold_and_ratios()
    table = steady_comparison({steady_data(1), steady_data(2, 'g', 0.5), steady_data(3)}, {'kCaOff', 'g'});
    [handle, cleanup] = plotted(table); %#ok<ASGLU>
    assert(isequal(max(drawn(handle, 'gain', 'XData'))', table.gain));
    assert(all(drawn(handle, 'threshold', 'XData') == table.threshold));
    assert(isequal(drawn(handle, 'ratio', 'XData')', table.ratio(:)));
    intervals = drawn(handle, 'interval', 'XData');
    assert(isequal(intervals(:, 3)', table.ci(1, 3:4)) && has_text(drawn_words(handle), 'Verdict: g.'));
end

function failed_and_fixed_fits_are_saved_without_a_display_and_leave_no_figure()
    need_program('gnuplot');
    code = {'warning(''off'', ''swarmfit:fit:noFiniteCost''); warning(''error'', ''swarmfit:plot:failed'');'
            'failed = quick_fit(ones(31, 1), ''Cost'', @(y, d) NaN, ''Plot'', ''live.png'');'
            'swarmfit.plot(failed, ''failed.png'', ''Resolution'', 100);'
            'swarmfit.plot(line_fit(line_model(''Time'', 0), 1, ''Fixed'', [1, 0]), ''fixed $(x).png'');'
            'assert(size(imread(''failed.png''), 2) == 960 && size(imread(''fixed $(x).png''), 2) == 1920);'
            'assert_warning(@() swarmfit.plot(failed), ''plot:noDisplay'', ''.png'');'
            'assert(isempty(get(0, ''Children'')));'
            'handle = swarmfit.plot(failed, ''kept.png'');'
            'assert(get(handle, ''Position'')(3) == 960 && strcmp(get(handle, ''Visible''), ''off''));'};
    printed = run_octave(strjoin(code, newline()), 'env -u DISPLAY');
    assert(isempty(printed), printed);
end

function a_result_with_empty_parts_is_saved()
    need_program('gnuplot');
    code = {'r = mutant_fit(''Profile'', ''kCaOff'');'
            '[r.goodX, r.history, r.profiles{1}.values, r.profiles{1}.chi2] = deal(r.x, [], [], []);'
            'swarmfit.plot(r, ''fit.png'', ''Resolution'', 100);'
            'assert(size(imread(''fit.png''), 2) == 960);'};
    run_octave(strjoin(code, newline()), 'env -u DISPLAY timeout -s KILL 60');
end

function names_reach_the_picture_as_they_are()
    need_program('gnuplot');
    % gnuplot's SVG has each text as it was understood.
    names = {'`echo ran`', 'a";pr 1;"b', '\tau_1^{2} @x', '50%s \', 'default', sprintf('two\nlines')};
    model = line_model('Parameters', names, 'Lower', zeros(1, 6), 'Upper', ones(1, 6));
    result = line_fit(model, ones(10, 1), 'Sigma', 0.1, 'Profile', names(1));
    table = swarmfit.compare(model, {ones(10, 1), zeros(10, 1)}, 'Group', {'a_1', 'b_2'}, 'Sigma', 0.1, ...
                             'Budget', 20000, 'Seed', 1, 'Display', 'off');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    save('-v7', fullfile(folder, 'kept.mat'), 'result', 'table');
    run_octave(sprintf(['cd(''%s''); load(''kept.mat''); print(swarmfit.plot(result), ''-dsvg'', ''1.svg'');' ...
                        'print(swarmfit.plot(table), ''-dsvg'', ''2.svg'');'], folder), 'env -u DISPLAY');
    for picture = {'1.svg', '2.svg'; ['Profile of ' names{1}], 'b_2 / a_1'}
        svg = strrep(fileread(fullfile(folder, picture{1})), '&quot;', '"');
        for name = [strrep(names, newline(), ' '), picture(2)]
            assert(has_text(svg, ['>' name{1} '<']), '%s lacks %s', picture{1}, name{1});
        end
    end
end

function bad_arguments_are_refused_before_a_figure_opens()
    result = mutant_fit();
    cases = {{}, 'input:count', 'result'
             {{result}}, 'input:class', '1x1 cell'
             {struct('x', 1)}, 'result:invalid', 'swarmfit.fit'
             {result, 'fit.pdf'}, 'input:value', '.png'
             {result, fullfile(tempname(), 'fit.png')}, 'file:access', 'folder'
             {result, 'Experiments', 3}, 'input:value', 'from 1 to 2; got 3'
             {result, 'Experiments', 'all'}, 'input:class', 'Experiments'
             {result, 'Channels', NaN}, 'input:value', 'Channels'
             {result, 'Parameters', 'f'}, 'input:value', '''kCaOff'''
             {result, 'Parameters', 2}, 'input:class', 'Parameters'
             {result, 'Resolution', 1e5}, 'input:value', 'Resolution'
             {result, 'Resolution', [100, 200]}, 'input:shape', 'Resolution'
             {result, 'Chanel', 1}, 'option:unknown', '''Channels''?'
             {steady_comparison(result.data, {'g'}), 'Channels', 1}, 'option:unknown', 'Channels'};
    for k = 1:size(cases, 1)
        assert_error(@() swarmfit.plot(cases{k, 1}{:}), cases{k, 2:3});
    end
    assert(isempty(get(0, 'Children')));
end
