#!/usr/bin/env python3
"""Send objects with random mistakes to the real kube-apiserver and to kubesim, as dry runs, and compare the answers.

    compare_objects.py --count 20000        creates, updates and status writes of the parity samples of every kind
    compare_objects.py FOLDER...            creates of the built-in objects in these manifests, as they are and changed

One difference of each sort is printed.
"""

import argparse
import contextlib
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from kubesim.manifests.loader import ManifestError, load
from kubesim.registry.meta.objects import dig
from kubesim.registry.schema import table

from harness import kubesim, server_at
from parity.client import Api
from parity.compare import first_difference, normalise
from reference import reference
from support.fuzz.kinds import TABLE, Kinds, changed, collection_of

Request = tuple[str, str, dict]


def from_samples(api: Api, seed: int, count: int) -> Iterator[Request]:
    with api.unrecorded():
        kinds = Kinds(api)
    return (kinds.request(random.Random(f"{seed} {number}")) for number in range(count))


def from_files(folders: list[Path], seed: int, mistakes: int) -> Iterator[Request]:
    seen = set()
    for file in sorted(
        file for folder in folders for file in folder.rglob("*.y*ml") if "kustomization" not in file.name
    ):
        with contextlib.suppress(ManifestError):  # such as a template
            for obj in load([file]):
                text, path = json.dumps(obj), collection_of(obj, "default")
                if path and text not in seen and isinstance(obj.get("metadata"), dict):
                    seen.add(text)
                    obj["metadata"].pop("namespace", None)
                    node, rng = table.kind_node(obj["apiVersion"], obj["kind"]), random.Random(f"{seed} {text}")
                    for body in (obj, *(changed(rng, node, deepcopy(obj)) for _ in range(mistakes))):
                        yield "POST", path, body


def forget_ages(shown: dict) -> None:
    """The usual mask covers seconds, but a long run also meets whole minutes."""
    for index, column in enumerate(shown.get("columnDefinitions", ())):
        if column["name"] == "Age":
            shown["rows"][0]["cells"][index] = "0s"


def answer(api: Api, request: Request, as_table: bool) -> list[dict]:
    api.transcript.clear()
    reply = api.request(*request, dryRun="All")
    if reply.code < 300 and as_table:
        api.request(*request, dryRun="All", headers=TABLE)
        forget_ages(api.transcript[-1]["body"])
    if prefix := dig(request[2], "metadata", "generateName"):  # a refusal, too, tells the name that was drawn
        drawn = {"generateName": prefix, "name": dig(reply.body, "details", "name")}
        api.transcript.insert(0, {"step": "generated name", "body": drawn})
    return normalise(api.transcript)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=5000, help="how many changed samples to send")
    parser.add_argument("--mistakes", type=int, default=1, help="how many changed copies of each manifest to send")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=20, help="how many differences to print")
    parser.add_argument("--wording", action="store_true", help="print differences of wording too")
    parser.add_argument("-k", default="", help="only requests whose path matches this pattern")
    options = parser.parse_args()
    tally, sorts = Counter[str](), set()
    with reference() as real, kubesim("--controllers", "none") as ours:
        apis = [Api(server_at(running.kubeconfig), "") for running in (real, ours)]
        streams = [
            from_files(options.folders, options.seed, options.mistakes)
            if options.folders
            else from_samples(api, options.seed, options.count)
            for api in apis
        ]
        for number, requests in enumerate(zip(*streams, strict=True)):
            if not re.search(options.k, requests[0][1]):
                continue
            answers = [answer(api, request, number % 7 == 6) for api, request in zip(apis, requests, strict=True)]
            level = next((level for level in ("behaviour", "wording") if first_difference(*answers, level)), "alike")
            tally[level] += 1
            if level == "behaviour" or (level == "wording" and options.wording):
                step, _, *found = first_difference(*answers, level)
                sort = re.sub(r"\[\d+\]|f\d{9}|\"[^\"]*\"", "", f"{requests[0][2].get('kind')} {found}")
                if sort not in sorts and len(sorts) < options.show:
                    print(level.upper(), step, f"sent: {json.dumps(requests[0][2])}", *found, sep="\n    ", flush=True)
                sorts.add(sort)
    behave_alike = tally["alike"] + tally["wording"]
    print(f"{tally.total()} requests: {behave_alike} alike in behaviour, {tally['alike']} with wording")
    sys.exit(bool(tally["behaviour"]))


if __name__ == "__main__":
    main()
