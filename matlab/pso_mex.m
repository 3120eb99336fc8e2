function varargout = pso_mex(varargin)
    % PSO_MEX Simulate a swarm's particles: the low-level call.
    %
    %   FORCE = PSO_MEX(PARTICLES, BLOCK_SIZE, NUM_BLOCKS, BATCH_SIZE) runs the
    %   default filament BLOCK_SIZE * NUM_BLOCKS times for each particle, and returns
    %   the mean force with a column for each particle. It uses the GPU if there is a
    %   usable one, and all CPU cores otherwise.
    %
    %   [FORCE, SE, T] = PSO_MEX(..., MODEL, SEED) also gives the standard errors and
    %   the times in ms. MODEL comes from swarmfit.filament or swarmfit.model, and []
    %   means the default. A model with several channels gives a page for each.
    %
    %   PARTICLES   Parameter sets end to end in a vector, or one in each row.
    %   BLOCK_SIZE  GPU threads a block, 1 to 1024.
    %   NUM_BLOCKS  Blocks a particle. A particle has at most 1e9 repetitions.
    %   BATCH_SIZE  Particles that run at a time, on a stream each; 1 to 1024.
    %   SEED        One whole number, which makes the particles share their random
    %               numbers, or one for each. By default each has its own, from RAND.
    %
    %   With one seed, the result depends only on the number of repetitions, not on
    %   how the three sizes share them out. A particle that passes the model's
    %   MaxEvents is a column of NaN; swarmfit.simulate gives the reasons.
    %
    %   Example:
    %     model = swarmfit.filament();
    %     [force, se, t] = pso_mex(model.defaults, 64, 2, 1);
    %
    %   See also swarmfit.simulate, swarmfit.filament, swarmfit.fit.

    % The MEX file of this name takes precedence once it is built.
    error('swarmfit:install:notBuilt', ...
          'pso_mex.%s is not built. Run "make" in the swarmfit folder, or packaging/build_mex.m here.', mexext());
end
