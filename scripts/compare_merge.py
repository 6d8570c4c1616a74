#!/usr/bin/env python3
"""Compare `kubesim merge` with a real `kubectl apply`, on seeded triples of recorded, local and remote objects.

Each object is applied, edited by someone else, and applied again from a changed manifest. Storing the merge's result
(as a dry run) must give what kubectl's second apply gives. It needs kubectl, and a disposable cluster without
controllers, where it makes and removes a namespace and a CRD.
"""

import argparse
import json
import random
import subprocess
import sys
import uuid
from collections import Counter
from difflib import unified_diff

from kubesim.manifests.merge.apply import merge_objects, recorded_in
from kubesim.registry.fieldmanager.stages.last_applied import LAST_APPLIED
from kubesim.registry.patch.merge_patch import apply_merge_patch
from kubesim.registry.patch.strategic import apply_strategic_patch
from kubesim.registry.schema.table import kind_node
from kubesim.registry.schema.yaml_text import dump_yaml

STAND_IN = "example.com/last-applied"


class Manifests:
    """Random manifests from a small vocabulary, so that any two of them overlap."""

    def __init__(self, rng, group):
        self.rng = rng
        self.group = group

    def some(self, **choices):
        return {key: self.rng.choice(values) for key, values in choices.items() if self.rng.random() < 0.6}

    def sample(self, population, least=0):
        return self.rng.sample(population, self.rng.randint(least, len(population)))

    def pairs(self):
        return {key: self.rng.choice("12") for key in self.sample("abc")}

    def make(self, kind, name):
        api_version, body = getattr(self, kind)()
        finalizers = [f"example.com/{letter}" for letter in self.sample("abcde")]
        metadata = self.some(labels=[self.pairs(), None], annotations=[self.pairs()], finalizers=[finalizers])
        return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, **body}

    def container(self, name):
        optional = self.some(
            args=[self.sample("xyz"), None],
            env=[[{"name": key, **self.some(value="12")} for key in self.sample("ABCDEF")]],
            ports=[[{"containerPort": port, **self.some(name=[f"p{port}"])} for port in self.sample([80, 443, 8080])]],
            resources=[{}, {"limits": self.some(cpu=["1", "500m"], memory=["1Gi", None])}],
            securityContext=[self.some(runAsUser=[0, 1], readOnlyRootFilesystem=[True, False])],
        )
        return {"name": name, "image": self.rng.choice(["web:1", "web:2"]), **optional}

    def Deployment(self):
        sources = [{"emptyDir": {}}, {"configMap": {"name": "c"}}, {"secret": {"secretName": "s"}}]
        pod = self.some(
            volumes=[[{"name": name, **self.rng.choice(sources)} for name in self.sample("uvw")]],
            tolerations=[[{"key": key, "operator": "Exists"} for key in self.sample("abc")]],
            nodeSelector=[self.pairs()],
        )
        pod["containers"] = [self.container(name) for name in self.sample(["main", "side", "log", "proxy"], 1)]
        rolling = {"type": "RollingUpdate", "rollingUpdate": self.some(maxSurge=[1, "50%"], maxUnavailable=[2])}
        spec = self.some(replicas=[0, 3, None], paused=[True, False], strategy=[{"type": "Recreate"}, rolling])
        labels = {"app": "web"}
        template = {"metadata": {"labels": labels | self.pairs()}, "spec": pod}
        return "apps/v1", {"spec": {"selector": {"matchLabels": labels}, "template": template, **spec}}

    def Service(self):
        ports = [{"name": f"p{port}", "port": port, **self.some(targetPort=[8, "web"])} for port in (53, 80, 443, 90)]
        selector = self.pairs() | {"app": "web"}
        return "v1", {"spec": {"clusterIP": "None", "ports": self.sample(ports), "selector": selector}}

    def ConfigMap(self):
        return "v1", self.some(data=[self.pairs() | self.some(d=["1", None])])

    def PodDisruptionBudget(self):
        return "policy/v1", {"spec": self.some(selector=[{"matchLabels": self.pairs()}], minAvailable=[1, "10%"])}

    def Widget(self):
        parts = [{"name": name, **self.some(size=[1, 2])} for name in self.sample("abc")]
        spec = self.some(parts=[parts], shape=[1, True, "round", self.pairs(), None], deep=[{"er": self.pairs()}])
        return f"{self.group}/v1", {"spec": spec}

    def edited_by_others(self, live):
        """Fields and list items are added and changed, and some lists are shuffled or cut."""
        patch = self.make(live["kind"], live["metadata"]["name"])
        for volume in patch.get("spec", {}).get("template", {}).get("spec", {}).get("volumes", []):
            volume["$retainKeys"] = list(volume)
        if strategy := patch.get("spec", {}).get("strategy"):
            strategy["$retainKeys"] = list(strategy)
        node = kind_node(live["apiVersion"], live["kind"])
        return self.shuffled(apply_strategic_patch(live, patch, node) if node else apply_merge_patch(live, patch))

    def shuffled(self, value):
        if isinstance(value, dict):
            return {key: self.shuffled(item) for key, item in value.items() if key != "$retainKeys"}
        if isinstance(value, list) and value:
            return [self.shuffled(item) for item in (self.sample(value, 1) if self.rng.random() < 0.3 else value)]
        return value


KINDS = ["Deployment"] * 6 + ["Service", "ConfigMap", "PodDisruptionBudget", "Widget"]


def widget_definition(group):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": spec,
    }


class Kubectl:
    def __init__(self, kubeconfig, namespace):
        self.command = ["kubectl", "--kubeconfig", kubeconfig, "--namespace", namespace]

    def run(self, *arguments, objects=()):
        text = "\n".join(map(json.dumps, objects))
        return subprocess.run([*self.command, *arguments], input=text, text=True, capture_output=True, check=False)

    def write(self, verb, objects, *flags):
        """The objects that the server took, by name."""
        done = self.run(verb, "-f", "-", "-o", "json", *flags, objects=objects)
        if not done.stdout:
            sys.exit(f"kubectl {verb} failed: {done.stderr}")
        answers = json.loads("[" + done.stdout.replace("\n}\n{", "\n},{") + "]")
        return {obj["metadata"]["name"]: obj for answer in answers for obj in answer.get("items", [answer])}

    def apply(self, objects):
        """Like `write`. An apply that prints JSON prints nothing once one object fails, so this reads them back."""
        done = self.run("apply", "-f", "-", "-o", "name", objects=objects)
        for line in done.stderr.splitlines():
            if "error when" in line and not line.endswith("patch:"):
                print("kubectl:", line[:60], "...", line[-140:])
        taken = {line.partition("/")[2] for line in done.stdout.splitlines()}
        return self.write("get", [obj for obj in objects if obj["metadata"]["name"] in taken])

    def replace(self, objects, *flags):
        """Like `write`. kubectl would rewrite a last-applied annotation, so it travels under another name."""
        stored = self.write("replace", [renamed(obj, LAST_APPLIED, STAND_IN) for obj in objects], *flags)
        return {name: renamed(obj, STAND_IN, LAST_APPLIED) for name, obj in stored.items()}


def renamed(obj, old, new):
    return apply_merge_patch(obj, {"metadata": {"annotations": {old: None, new: obj["metadata"]["annotations"][old]}}})


def comparable(obj):
    """Without what only tells a stored object from a dry run."""
    if obj is None:
        return ["(refused)"]
    bookkeeping = {"resourceVersion": None, "generation": None, "annotations": {STAND_IN: None}}
    return dump_yaml(apply_merge_patch(obj, {"metadata": bookkeeping})).splitlines()


def compare(kubectl, manifests, count):
    kinds = {f"triple-{number}": manifests.rng.choice(KINDS) for number in range(count)}
    live = kubectl.apply([manifests.make(kind, name) for name, kind in kinds.items()])
    edited = kubectl.replace([manifests.edited_by_others(obj) for obj in live.values()])
    restore = [recorded_in(obj) for obj in edited.values()]
    kubectl.run("apply", "set-last-applied", "-f", "-", "--create-annotation", objects=restore)
    remotes = kubectl.write("get", live.values())
    files = {name: manifests.make(kinds[name], name) for name in remotes}
    merged = [merge_objects(recorded_in(remote), files[name], remote) for name, remote in remotes.items()]
    ours = kubectl.replace(merged, "--dry-run=server")
    theirs = kubectl.apply(list(files.values()))
    tally = Counter()
    for name in kinds:
        if name not in theirs:
            tally["refused by kubectl"] += 1
            continue
        diff = list(unified_diff(comparable(theirs[name]), comparable(ours.get(name)), "kubectl", "kubesim"))
        tally["different" if diff else "same"] += 1
        if diff:
            inputs = {"recorded": recorded_in(remotes[name]), "local": files[name], "remote": remotes[name]}
            print(name, *(f"{role}: {json.dumps(obj)}" for role, obj in inputs.items()), *diff, sep="\n")
    released = [apply_merge_patch(obj, {"metadata": {"finalizers": None}}) for obj in (remotes | theirs).values()]
    kubectl.write("replace", released)
    kubectl.run("delete", "-f", "-", "--wait=false", objects=released)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kubeconfig")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    namespace = f"merge-{uuid.uuid4().hex[:8]}"
    kubectl, group = Kubectl(arguments.kubeconfig, namespace), f"{namespace}.example.com"
    setup = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}, widget_definition(group)]
    kubectl.write("create", setup)
    try:
        kubectl.run("wait", "--for=condition=Established", f"crd/widgets.{group}")
        tally = compare(kubectl, Manifests(random.Random(arguments.seed), group), arguments.count)
    finally:
        kubectl.run("delete", "-f", "-", "--wait=false", objects=setup)
    print(", ".join(f"{number} {outcome}" for outcome, number in tally.most_common()))
    return 1 if tally["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
