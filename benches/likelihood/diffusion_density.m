function density = diffusion_density(choice, t, drift, bound)
    % DIFFUSION_DENSITY Of the first passage from 0 through +BOUND (choice 1) or -BOUND (choice 0), at the times T.
    %   It has the two series of Navarro and Fuss (J. Math. Psychol. 53, 2009).
    [u, k, j] = deal(max(t, 1e-9) / (2 * bound)^2, 1:2:21, -5:5);
    late = pi * exp(-u * (pi * k).^2 / 2) * (k .* sin(pi * k / 2))';
    early = exp(-(0.5 + 2 * j).^2 ./ (2 * u)) * (0.5 + 2 * j)' ./ sqrt(2 * pi * u.^3);
    late(u < 0.3) = early(u < 0.3);
    density = (t > 0) .* late / (2 * bound)^2 .* exp((2 * choice - 1) .* drift * bound - drift.^2 .* t / 2);
end
