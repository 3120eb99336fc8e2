function tests = test_study()
    tests = localfunctions();
end

function a_profile_returns_and_prints_its_table(device)
    [model, p] = example_model('ornstein_uhlenbeck', 'Time', 0:5, 'Device', device); %#ok<ASGLU>
    printed = evalc('result = swarmfit.profile(model, p, ''Device'', device, ''Plot'', false, ''BatchSizes'', [4 2]);');
    assert(isequal(result.table.particles(strcmp(result.table.sweep, 'batch')), [2; 4]));
    assert(all(result.table.seconds > 0) && any(result.table.seconds == result.best.seconds));
    assert(numel(strfind(printed, 'batch ')) == 2 && has_text(printed, 'picked'));
    on_gpu = strcmp(device, 'gpu');
    assert(all(([result.registers, result.multiprocessors, numel(result.timeline.stop)] > 0) == on_gpu));
end

function a_resolution_study_has_the_outputs_of_simulate(device)
    [model, p] = example_model('ion_channel', 'Device', device);
    study = swarmfit.resolution(model, p, 'Repetitions', [1, 2000], 'Tolerance', [0.005, Inf], 'Seed', 3, ...
                                'Device', device, 'Display', 'off', 'Plot', false);
    [y, se] = swarmfit.simulate(model, p, 'Repetitions', 2000, 'Seed', 3, 'Device', device);
    assert(isequal(study.y(2, :, :), y) && isequal(study.se(2, :, :), se));
    assert(isequal(study.noise(2, :), squeeze(max(se, [], 2))'));
    % A share of 100 channels has a variance of up to 0.25 / 100.
    assert_near(study.needed, 0.25 / 100 / 0.005^2, 15);
end

function both_save_a_picture_without_a_display()
    need_program('gnuplot');
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    files = fullfile(folder, {'profile.png', 'resolution.png', 'fit.png'});
    code = ['warning(''error'', ''swarmfit:plot:failed''); [m, p] = example_model(''ion_channel'', ''Time'', 0:5);' ...
            'swarmfit.profile(m, p, ''Plot'', ''%s'', ''Repetitions'', 32);' ...
            'swarmfit.resolution(m, p, ''Plot'', ''%s'');' ...
            'swarmfit.fit(m, ones(6, 2), ''Fixed'', p, ''Repetitions'', 8, ''Plot'', ''%s'');'];
    run_octave(sprintf(code, files{:}), 'env -u DISPLAY');
    for file = files
        pixels = double(imread(file{1}));
        assert(nnz(pixels(:, :, 3) > pixels(:, :, 1) + 80) > 200, 'No blue line in %s.', file{1});
    end
end

function a_study_by_pca_has_a_falling_pca_axis()
    need_program('gnuplot');
    model = swarmfit.filament('Protocol', 'ktr', 'pCa', [5, 6, 5.5], 'Units', 4);
    study = swarmfit.resolution(model, model.defaults, 'Repetitions', [64, 256], 'Seed', 1, 'Display', 'off', ...
                                'Plot', false);
    handle = swarmfit.internal.drawing.resolution_figure(study, model, 'off');
    cleanup = onCleanup(@() close(handle));
    panel = findobj(handle, 'XDir', 'reverse');
    assert(strcmp(get(get(panel, 'XLabel'), 'String'), 'pCa'));
    assert(isequal(get(findobj(panel, 'LineWidth', 2), {'XData', 'YData'}), {[5, 5.5, 6], study.y(2, [1, 3, 2])}));
end

function bad_options_are_refused()
    model = small_filament();
    p = model.defaults;
    assert_error(@() swarmfit.profile(model), 'input:count', 'p is missing');
    assert_error(@() swarmfit.profile(model, [p; p]), 'input:shape', '12 values');
    assert_error(@() swarmfit.profile(model, -p), 'input:value', 'kCaOn of p');
    assert_error(@() swarmfit.profile(model, p, 'BlockSizes', [64, 2048]), 'launch:size', 'BlockSizes');
    assert_error(@() swarmfit.profile(model, p, 'BatchSizes', 1e12), 'input:tooLarge', 'BatchSizes');
    assert_error(@() swarmfit.profile(model, p, 'Threads', 1:65), 'input:count', 'Threads');
    assert_error(@() swarmfit.profile(model, p, 'Particles', 0), 'launch:size', 'Particles');
    assert_error(@() swarmfit.resolution(model, p, 'Repetitions', 1), 'launch:size', 'at least 2');
    assert_error(@() swarmfit.resolution(model, p, 'Tolerance', NaN), 'input:value', 'Tolerance');
    assert_error(@() swarmfit.resolution(model, p, 'Tolerance', [1, 2]), 'input:count', 'Tolerance');
    assert_error(@() swarmfit.resolution(model, p, 'Plot', 'a.pdf'), 'input:value', '.png');
end
