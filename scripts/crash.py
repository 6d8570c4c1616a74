#!/usr/bin/env python3
"""Kill a server with --data again and again under concurrent writes, and check that nothing acknowledged is lost."""

import argparse
import tempfile
from pathlib import Path

import harness  # noqa: F401
from support.crash import Crashes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        crashes = Crashes(Path(folder), arguments.seed)
        for done in range(1, arguments.rounds + 1):
            crashes.round()
            if done % 50 == 0:
                print(f"{done} kills, {crashes.acknowledged} acknowledged writes", flush=True)
        crashes.finish()
    print(f"nothing lost in {arguments.rounds} kills and {crashes.acknowledged} acknowledged writes")


if __name__ == "__main__":
    main()
