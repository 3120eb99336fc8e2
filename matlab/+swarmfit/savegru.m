function savegru(varargin)
    % SAVEGRU Write a network to a safetensors file that PyTorch can load.
    %
    %   swarmfit.savegru(NET, FILE) writes the weights of a PyTorch module whose parts are named
    %   gru and head, plus four tensors for any scaling. The file's metadata hold the output
    %   mode, the ResetGate and the classes. An existing file is replaced only once the new one
    %   is complete. docs/gru.md describes the format.
    %
    %   NET is a plain struct, so you can also store it with save.
    %
    %   Example:
    %     net = swarmfit.traingru(randn(50, 6, 2), randn(50, 1), 'Epochs', 1);
    %     file = [tempname() '.safetensors'];
    %     swarmfit.savegru(net, file);
    %     delete(file);
    %
    %   See also swarmfit.loadgru, swarmfit.traingru.

    pso_mex('savegru', varargin{:});
end
