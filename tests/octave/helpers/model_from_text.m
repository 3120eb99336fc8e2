function model = model_from_text(body, varargin)
    % MODEL_FROM_TEXT A model whose function has this body, with two parameters. Its file is gone afterwards.
    [folder, cleanup] = scratch_folder(); %#ok<ASGLU>
    file = fullfile(folder, 'own.cu');
    signature = '__device__ void model(const real* p, Input input, Rng& rng, Output& out)';
    write_text(file, sprintf('%s {\n%s\n}', signature, body));
    model = swarmfit.model(file, 'Parameters', {'a', 'b'}, varargin{:});
end
