#!/usr/bin/env python3
"""Give every parser, and every kind's validation, random input. Exits 1 on a crash, or on an input that takes long."""

import argparse
import faulthandler
import logging
import random
import sys
import time
import traceback
from collections.abc import Callable

import kubesim

import harness  # noqa: F401
from support.fuzz import TARGETS
from support.fuzz.kinds import Kinds
from support.http import Api

SLOW_SECONDS, HUNG_SECONDS = 1, 600


def run(name: str, target: Callable[[random.Random], None], seed: int, count: int) -> int:
    """Prints each different fault once, with the seed of its input, and returns how many there were."""
    faults, slowest = set(), 0.0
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
        slowest = max(slowest, time.process_time() - began)
    print(f"{name}: {count:,} inputs, {len(faults)} faults, slowest {1000 * slowest:.0f} ms of CPU", flush=True)
    return len(faults) + (slowest > SLOW_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"some of {', '.join(TARGETS)}, kinds; the default is all")
    parser.add_argument("--inputs", type=int, default=1_000_000, help="in all, shared evenly among the targets")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig()
    with kubesim.Cluster(controllers="none") as cluster, Api(cluster.kubeconfig) as api:
        targets = TARGETS | {"kinds": Kinds(api).try_one}
        if unknown := set(arguments.targets) - set(targets):
            parser.error(f"there is no target {', '.join(unknown)}")
        names = arguments.targets or list(targets)
        share = -(-arguments.inputs // len(names))
        sys.exit(bool(sum([run(name, targets[name], arguments.seed, share) for name in names])))


if __name__ == "__main__":
    main()
