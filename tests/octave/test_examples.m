function tests = test_examples()
    tests = localfunctions();
end

function the_demo_narrows_g_about_its_true_value_and_saves_a_plot()
    need_program('gnuplot');
    run_octave(['demo_twitch; assert(post.ci(6, 1) < 0.06 && post.ci(6, 2) > 0.06 && post.shrinkage(6) > 0.8); ' ...
                'assert(post.reliable && exist(''demo_twitch.png'', ''file''));'], 'env -u DISPLAY');
end

function the_worked_example_goes_from_raw_files_to_a_figure()
    need_program('gnuplot');
    run_octave('fit_recording; assert_near(result.parameters.g, 0.06, 0.01); assert(exist(''fit_recording.png''));', ...
               'env -u DISPLAY');
end

function the_examples_of_samples_hold_their_true_values()
    need_program('gnuplot');
    for example = {'fit_single_cells', 'fit_decisions'; '[0.6; 1.2; 30]', '[1.2; 1; 0.6; 0.3]'}
        % Three standard errors are three quarters of an interval.
        run_octave(sprintf('%s; assert_near(result.x'', %s, 0.75 * diff(result.ci, 1, 2)); assert(result.reliable)', ...
                           example{:}), 'env -u DISPLAY');
    end
end

function the_swarm_by_hand_finds_a_good_fit()
    % The twitch peaks at 0.14.
    run_octave('rand(''twister'', 1); swarm_by_hand; assert(best_cost < 0.01);');
end

function the_c_example_fits_its_simulated_twitch()
    % With this seed the only descent fails, and a point of the population must take its place.
    [status, printed] = system('build/fit_twitch --seed 1 --particles 12 --iterations 6 --repetitions 64 2>&1');
    assert(status == 0 && has_text(printed, 'gammaB') && has_text(printed, 'best cost'), printed);
    [status, printed] = system('build/fit_twitch missing.csv other.csv 2>&1');
    assert(status == 1 && has_text(printed, 'missing.csv'), printed);
end

function each_function_has_help_with_an_example_that_runs()
    need_program('gnuplot');
    files = dir('matlab/+swarmfit/*.m');
    for name = [{'pso_mex'}, regexprep({files.name}, '(.*)\.m', 'swarmfit.$1')]
        example = regexp(get_help_text(name{1}), 'Example:\n(.*?)\n\s*See also', 'tokens', 'once');
        assert(~isempty(example), 'The help of %s has no example.', name{1});
        run_octave(example{1}, 'env -u DISPLAY');
    end
end

function the_examples_of_each_page_run_in_order()
    need_program('gnuplot');
    pages = [dir('README.md'); dir('docs/*.md')];
    blocks_run = 0;
    for page = pages'
        blocks = regexp(fileread(fullfile(page.folder, page.name)), '```matlab\n(.*?)```', 'tokens');
        blocks = [blocks{:}];
        if ~isempty(blocks)
            run_octave(strjoin([{sprintf('cd(''%s'');', pwd())}, blocks], newline()), 'env -u DISPLAY');
        end
        blocks_run = blocks_run + numel(blocks);
    end
    assert(blocks_run > 0);
end

function the_cuda_code_of_each_page_is_from_an_example_file()
    files = dir('matlab/examples/models/*.cu');
    examples = arrayfun(@(file) fileread(fullfile(file.folder, file.name)), files, 'UniformOutput', false);
    pages = dir('docs/*.md');
    texts = arrayfun(@(page) fileread(fullfile(page.folder, page.name)), pages, 'UniformOutput', false);
    blocks = regexp([texts{:}], '```cpp\n(.*?)```', 'tokens');
    assert(~isempty(blocks));
    for block = [blocks{:}]
        assert(has_text([examples{:}], block{1}), 'No example has: %s', block{1});
    end
end
