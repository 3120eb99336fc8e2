function table = reference_twitch()
    % REFERENCE_TWITCH The default filament from all blocked, by 100,000 runs of the CPU yardstick.
    table.time = [50; 100; 150; 200; 300; 500];
    table.force = [0.04051; 0.11558; 0.13489; 0.11963; 0.05941; 0.00299];
    table.se = [21; 41; 46; 45; 33; 6] * 1e-5;
end
