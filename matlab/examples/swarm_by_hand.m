% A complete particle swarm optimizer for you to edit. It fits the filament's f and g to a simulated twitch.
% Each particle is one parameter set, and pso_mex simulates them all.

model = swarmfit.filament('Time', 0:10:300);
data = pso_mex(model.defaults, 128, 64, 1, model);

free = find(ismember(model.names, {'f', 'g'}));
low = log10(model.lower(free));  % the swarm searches on a log scale
high = log10(model.upper(free));
swarm_size = 12;
iterations = 20;
speed_limit = (high - low) / 2;

position = low + (high - low) .* rand(swarm_size, numel(free));
velocity = speed_limit .* (2 * rand(size(position)) - 1);
own_best = position;
own_cost = Inf(swarm_size, 1);
particles = repmat(model.defaults, swarm_size, 1);

for iteration = 1:iterations
    % Simulate all particles at once, with 4 blocks of 64 repetitions each.
    particles(:, free) = 10.^position;
    force = pso_mex(particles, 64, 4, swarm_size, model);
    cost = sqrt(mean((force - data).^2, 1))';

    better = cost < own_cost;  % never true for a failed particle, whose cost is NaN
    own_best(better, :) = position(better, :);
    own_cost(better) = cost(better);
    [best_cost, leader] = min(own_cost);
    fprintf('Iteration %2d: cost %.5f at %s\n', iteration, best_cost, mat2str(10.^own_best(leader, :), 3));

    % Move the particles by the rule of Eberhart and Shi: constriction, falling inertia and a speed limit.
    inertia = 1 - 0.4 * iteration / iterations;
    velocity = 0.729 * (inertia * velocity + ...
                        2.05 * rand(size(position)) .* (own_best - position) + ...
                        2.05 * rand(size(position)) .* (own_best(leader, :) - position));
    velocity = max(min(velocity, speed_limit), -speed_limit);
    position = max(min(position + velocity, high), low);
end
