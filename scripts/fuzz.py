#!/usr/bin/env python3
"""Give every parser, file reader and kind random input. Exits 1 on a crash, or on an input that takes long."""

import argparse
import faulthandler
import logging
import math
import random
import sys
import time
import traceback
from collections.abc import Callable

import kubesim

import harness  # noqa: F401
from support.fuzz import SERVED_TARGETS, SLOW_TARGETS, TARGETS
from support.http import Api

SLOW_SECONDS, HUNG_SECONDS = 1, 600
SLOW_WEIGHT = 1 / 20


def run(name: str, target: Callable[[random.Random], None], seed: int, count: int) -> int:
    """Prints each different fault once, with the seed of its input, and returns how many there were."""
    faults, slowest, first_began = set(), 0.0, time.process_time()
    for number in range(count):
        if number % 1000 == 0:
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        began = time.process_time()
        try:
            target(random.Random(f"{name} {seed} {number}"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (fault := (place.filename, place.lineno, repr(error)[:100])) not in faults:
                faults.add(fault)
                print(f"{name} {seed} {number}: {place.filename}:{place.lineno}: {error!r}"[:2000])
        if number:  # the first also pays for imports and samples
            slowest = max(slowest, time.process_time() - began)
    cost = f"{time.process_time() - first_began:.1f} s of CPU, slowest {1000 * slowest:.0f} ms"
    print(f"{name}: {count:,} inputs, {len(faults)} faults, {cost}", flush=True)
    return len(faults) + (slowest > SLOW_SECONDS)


def run_served(name: str, seed: int, count: int) -> int:
    with kubesim.Cluster(controllers="none") as cluster, Api(cluster.kubeconfig) as api:
        return run(name, SERVED_TARGETS[name](api).try_one, seed, count)


def main() -> None:
    known = [*TARGETS, *SERVED_TARGETS, *SLOW_TARGETS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"some of {', '.join(known)}; the default is all")
    parser.add_argument(
        "--inputs", type=int, default=1_000_000, help="in all; a target that starts clusters gets fewer"
    )
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(known):
        parser.error(f"there is no target {', '.join(unknown)}")
    logging.basicConfig()
    weights = {name: SLOW_WEIGHT if name in SLOW_TARGETS else 1 for name in arguments.targets or known}
    counts = {name: math.ceil(arguments.inputs * weight / sum(weights.values())) for name, weight in weights.items()}
    faults = sum(
        run_served(name, arguments.seed, count)
        if name in SERVED_TARGETS
        else run(name, (TARGETS | SLOW_TARGETS)[name], arguments.seed, count)
        for name, count in counts.items()
    )
    print(f"{faults} faults in {sum(counts.values()):,} inputs to {len(counts)} targets")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
