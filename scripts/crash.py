#!/usr/bin/env python3
"""Kill a server with --data again and again, and check that nothing acknowledged is lost.

Clients write and the controllers roll out a Deployment. Each data file is upgraded through every version of Kubernetes.
"""

import argparse
import tempfile
from pathlib import Path

from kubesim.registry.versions.releases import VERSIONS

import harness  # noqa: F401
from support.crash import Crashes

ROUNDS_OF_A_VERSION = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    life = [version for version in sorted(VERSIONS) for _ in range(ROUNDS_OF_A_VERSION)]
    kills = acknowledged = 0
    for done in range(0, arguments.rounds, len(life)):
        with tempfile.TemporaryDirectory() as folder:
            crashes = Crashes(Path(folder), f"{arguments.seed} {done}")
            for version in life[: arguments.rounds - done]:
                crashes.round(version)
            crashes.finish()
        kills, acknowledged = kills + crashes.kills, acknowledged + crashes.acknowledged
        print(f"{kills} kills, {acknowledged} acknowledged writes", flush=True)
    print(f"nothing lost in {kills} kills and {acknowledged} acknowledged writes")


if __name__ == "__main__":
    main()
