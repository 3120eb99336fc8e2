"""Times ssm-simulators' diffusion on one core, with steps of 1 ms. Prints its trials a second, and their mean time."""

import statistics
import time

from ssms.basic_simulators.simulator import simulator

TRIALS = 20_000
seconds = []
for seed in range(4):
    started = time.perf_counter()
    trials = simulator({"v": 1, "a": 1, "z": 0.5, "t": 0.3}, "ddm", TRIALS, delta_t=0.001, random_state=seed)
    seconds.append(time.perf_counter() - started)
print("peer", TRIALS / statistics.median(seconds[1:]), float(trials["rts"].mean()))
