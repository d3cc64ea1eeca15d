"""Runs a CLIPS batch file, and prints the seconds that it took and the number of rules."""

import os
import sys
import time

import clips

environment = clips.Environment()
start: float = time.perf_counter()
environment.batch_star(sys.argv[1])
print(time.perf_counter() - start, sum(1 for _ in environment.rules()), flush=True)
# Taking a large environment apart is slow.
os._exit(0)
