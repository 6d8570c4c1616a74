#!/usr/bin/env python3
"""Have the real kube-apiserver and kubesim compile the same CEL expressions, and compare their errors word for word.

compare_cel.py --count 20000    random expressions, most of them with slips
compare_cel.py FILE             the expressions in a JSON list
"""

import argparse
import json
import random
import sys
from pathlib import Path

from harness import kubesim, server_at
from parity.client import Api
from reference import reference
from support.admission import POLICIES, policy
from support.fuzz.cel import expression

BATCH = 50
PANIC = "the server hung up"  # as the real one does when its parser panics


def errors(api: Api, expressions: list[str]) -> list[str]:
    """What is wrong with each one as a variable of a policy, which may have any type."""
    variables = [{"name": f"v{index}", "expression": text} for index, text in enumerate(expressions)]
    try:
        with api.unrecorded():
            reply = api.request("POST", POLICIES, policy(api, "true", variables=variables), dryRun="All")
    except ConnectionError:
        return [error for text in expressions for error in errors(api, [text])] if len(expressions) > 1 else [PANIC]
    causes = {cause["field"]: cause["message"] for cause in reply.body["details"]["causes"]} if reply.code > 201 else {}
    return [causes.get(f"spec.variables[{index}].expression", "") for index in range(len(expressions))]


def only_in(message: str, other: str) -> list[str]:
    lines = [line.rpartition("compilation failed: ")[2] for line in message.split("\n")]
    return [line for line in lines if line not in other and not line.startswith(" | ")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=10, help="how many differences to print, the shortest first")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    texts = json.loads(options.file.read_bytes()) if options.file else [expression(rng) for _ in range(options.count)]
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
    with reference() as real, kubesim("--controllers", "none") as ours:
        apis = [Api(server_at(running.kubeconfig), "compared") for running in (real, ours)]
        answers = [[error for batch in batches for error in errors(api, batch)] for api in apis]
    compared = [found for found in zip(texts, *answers, strict=True) if found[1] != PANIC]
    different = [(text, theirs, mine) for text, theirs, mine in compared if theirs != mine]
    for text, theirs, mine in sorted(different, key=lambda found: len(found[0]))[: options.show]:
        print(f"{text[:200]!r}\n    real:    {only_in(theirs, mine)}\n    kubesim: {only_in(mine, theirs)}")
    verdicts = sum(bool(theirs) != bool(mine) for _, theirs, mine in different)
    total = len(compared)
    print(f"{total} expressions: {total - verdicts} accepted or refused alike, {total - len(different)} with wording")
    sys.exit(bool(verdicts))


if __name__ == "__main__":
    main()
