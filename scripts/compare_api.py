#!/usr/bin/env python3
"""Play the scenarios of tests/parity on the real kube-apiserver and on kubesim, and compare every answer.

    compare_api.py --seed 7                   every suite, with other generated scenarios than the tests have
    compare_api.py apply crd -k status        two suites, only scenarios whose name holds "status"
    compare_api.py --controllers              the suites in cluster/, with the real controller manager and scheduler
    compare_api.py --real-controllers         the same, and those real programs run on a bare kubesim too
    compare_api.py --version 1.33             another version of Kubernetes on both sides
    compare_api.py v1_33                      a suite in versions/, on the cluster that it names
    compare_api.py apply --record             keep the real answers for the tests, and compare nothing

Behaviour is everything but the text of errors and warnings; wording is that text.
"""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from harness import kubesim, kubesim_under_real_controllers, real_cluster, server_at
from parity import scenarios
from parity.compare import first_difference
from reference import DEFAULT_VERSION, Running


def play_all(chosen: dict, running: Running, jobs: int) -> dict[str, list]:
    server = server_at(running.kubeconfig)
    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(chosen, pool.map(lambda name: scenarios.play(name, chosen[name], server), chosen), strict=True))


def record(folder: str, suites: list[str], real: dict[str, list]) -> None:
    for suite in suites:
        known = scenarios.recorded(folder, suite) | real
        scenarios.record(folder, suite, {name: known[name] for name in scenarios.load(folder, suite) if name in known})


def report(real: dict[str, list], ours: dict[str, list], show: int) -> bool:
    """Whether every scenario behaves alike."""
    tally: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for name in real:
        behaviour = first_difference(real[name], ours[name], "behaviour")
        wording = behaviour or first_difference(real[name], ours[name], "wording")
        for index, counted in enumerate((True, not behaviour, not wording)):
            tally[name.partition("/")[0]][index] += counted
        if wording and (show := show - 1) >= 0:
            print("BEHAVIOUR" if behaviour else "WORDING", name, *(f"\n    {line}" for line in wording))
    tally["all"] = [sum(column) for column in zip(*tally.values(), strict=True)]
    print(f"{'suite':<16}{'scenarios':>10}{'behaviour':>10}{'+ wording':>10}")
    for suite, counts in tally.items():
        print(f"{suite:<16}" + "".join(f"{count:>10}" for count in counts))
    return tally["all"][0] == tally["all"][1]


def compare(folder: str, suites: list[str], choices: scenarios.Choices, options: argparse.Namespace) -> bool:
    loaded = (entry for suite in suites for entry in scenarios.load(folder, suite, options.seed).items())
    chosen = {name: scenario for name, scenario in loaded if options.k in name}
    if not chosen:
        sys.exit("no scenario has such a name")
    with real_cluster(**choices._asdict()) as running:
        real = play_all(chosen, running, options.jobs)
    unfinished = [name for name in chosen if not scenarios.finished(real[name])]
    for name in unfinished:
        print(f"LEFT OUT {name}: it does not finish on the real server: {real.pop(name)[-2:]!r:.1200}")
    if options.record:
        record(folder, suites, real)
        return not unfinished
    with kubesim_under_real_controllers(choices.version) if options.real_controllers else simulated(choices) as running:
        ours = play_all({name: chosen[name] for name in real}, running, options.jobs)
    return report(real, ours, options.show) and not unfinished


def simulated(choices: scenarios.Choices) -> AbstractContextManager[Running]:
    return kubesim(
        *("--controllers", "all" if choices.controllers else "none", "--kubernetes-version", choices.version),
        *("--feature-gates", choices.feature_gates, "--runtime-config", choices.runtime_config),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*")
    parser.add_argument("-k", default="", help="only scenarios whose name holds this text")
    parser.add_argument("--controllers", action="store_true", help="run controllers on both sides")
    parser.add_argument("--real-controllers", action="store_true", help="run the real ones on a bare kubesim too")
    parser.add_argument("--version", default=DEFAULT_VERSION, help="of Kubernetes")
    parser.add_argument("--feature-gates", default="")
    parser.add_argument("--runtime-config", default="")
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("--show", type=int, default=5, help="how many differences to print")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--seed", type=int, default=scenarios.RECORDED_SEED)
    mode.add_argument("--record", action="store_true")
    options = parser.parse_args()

    own_cluster = [suite for suite in options.suites if suite in scenarios.suites("versions")]
    controllers = options.controllers or options.real_controllers
    if own_cluster:
        runs = [("versions", [suite], scenarios.choices_of(suite)) for suite in own_cluster]
    else:
        folder = "cluster" if controllers else "suites"
        choices = scenarios.Choices(options.version, options.feature_gates, options.runtime_config, controllers)
        if options.record and choices[:3] != (DEFAULT_VERSION, "", ""):
            sys.exit("only the suites in versions/ are recorded with another version or other switches")
        runs = [(folder, options.suites or scenarios.suites(folder), choices)]
    sys.exit(sum(not compare(*run, options) for run in runs))


if __name__ == "__main__":
    main()
