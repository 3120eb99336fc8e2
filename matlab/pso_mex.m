function varargout = pso_mex(varargin)
    % PSO_MEX Simulate a swarm's particles: the low-level call.
    %
    %   FORCE = PSO_MEX(PARTICLES, BLOCK_SIZE, NUM_BLOCKS, BATCH_SIZE) runs the default filament
    %   BLOCK_SIZE * NUM_BLOCKS times for each particle, that is, each parameter set. FORCE has a
    %   column of mean force for each particle. The call uses the GPU if there is a usable one,
    %   and all CPU cores otherwise.
    %
    %   [FORCE, SE, T] = PSO_MEX(..., MODEL, SEED) also returns the standard errors, and the times
    %   in ms. For a model with several channels, FORCE and SE have a page for each.
    %
    %   PARTICLES   The parameter sets, one in each row, or end to end in a vector.
    %   BLOCK_SIZE  GPU threads per block, 1 to 1024.
    %   NUM_BLOCKS  Blocks per particle. BLOCK_SIZE * NUM_BLOCKS must not exceed 1e9.
    %   BATCH_SIZE  The particles that run at a time, each on its own CUDA stream, 1 to 1024.
    %   MODEL       A model from swarmfit.filament or swarmfit.model. Default, also for []:
    %               swarmfit.filament().
    %   SEED        One whole number, which gives all particles the same random numbers, or one
    %               for each. Default: each particle has its own, drawn with rand.
    %
    %   For a given seed, the three sizes affect the result only through BLOCK_SIZE * NUM_BLOCKS.
    %   A particle that fails, for example by exceeding MaxEvents, gives a column of NaN.
    %   swarmfit.simulate reports the reason.
    %
    %   Example:
    %     model = swarmfit.filament();
    %     [force, se, t] = pso_mex(model.defaults, 64, 2, 1);
    %
    %   See also swarmfit.simulate, swarmfit.filament, swarmfit.fit.

    % The MEX file of this name takes precedence once it is built.
    error('swarmfit:install:notBuilt', ...
          ['pso_mex.%s is not built. In a checkout, run "make" or packaging/build_mex.m. ', ...
           'A package serves either MATLAB or Octave, on one kind of system.'], mexext());
end
