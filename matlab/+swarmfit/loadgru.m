function net = loadgru(varargin)
    % LOADGRU Read a network from a safetensors file written by swarmfit or PyTorch.
    %
    %   NET = swarmfit.loadgru(FILE) reads a torch.nn.GRU and the torch.nn.Linear that follows
    %   it, under any module names. Without a Linear, the outputs are the last layer's state.
    %   Half precision becomes single. It is an error if the file is damaged or has other
    %   tensors, such as those of a bidirectional GRU.
    %
    %   NET = swarmfit.loadgru(FILE, NAME, VALUE, ...) supplies the settings that a file from
    %   PyTorch lacks. swarmfit.traingru explains them.
    %
    %   OutputMode  'last' (default) or 'sequence'.
    %   ResetGate   'after' (default) or 'before'.
    %   Task        'regression' (default), or 'classification' with labels counted from 0.
    %
    %   Example:
    %     net = swarmfit.traingru(randn(50, 6, 2), randn(50, 1), 'Epochs', 1);
    %     file = [tempname() '.safetensors'];
    %     swarmfit.savegru(net, file);
    %     assert(isequal(swarmfit.loadgru(file), net));
    %     delete(file);
    %
    %   See also swarmfit.savegru, swarmfit.predictgru.

    net = pso_mex('loadgru', varargin{:});
end
