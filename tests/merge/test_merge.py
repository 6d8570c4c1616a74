import json
import subprocess

import pytest
import yaml

from kubesim import ApiError
from kubesim.manifests.loader import ManifestError
from kubesim.manifests.merge.apply import find_conflicts, merge_objects

from support.docs import run_page
from support.files import write_files
from support.programs import kubesim, require

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def with_spec(text, api_version="v1", kind="Pod"):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": yaml.safe_load(f"{{{text}}}")}


def containers(names):
    return f"containers: {json.dumps([{'name': name} for name in names])}"


# A pod's spec as recorded, local, remote and merged.
MERGES = {
    "local wins": ("hostname: a", "hostname: b", "hostname: c", "hostname: b"),
    "what others added stays": ("", "", "hostname: c", "hostname: c"),
    "what others removed comes back": ("hostname: a", "hostname: a", "", "hostname: a"),
    "null removes what was never recorded": ("", "hostname: null", "hostname: c", ""),
    "null adds nothing": ("", "hostname: null", "", ""),
    "a dropped map takes others' keys along": ("nodeSelector: {a: x}", "", "nodeSelector: {a: x, b: x}", ""),
    "maps merge by key": (
        "nodeSelector: {a: x}",
        "nodeSelector: {b: x}",
        "nodeSelector: {a: x, c: x}",
        "nodeSelector: {b: x, c: x}",
    ),
    "a list without a merge key is replaced": (
        "",
        "tolerations: [key: a]",
        "tolerations: [key: b]",
        "tolerations: [key: a]",
    ),
    "items merge by their key": (
        "containers: [{name: a, tty: true}, name: gone]",
        "containers: [{name: a, image: new}]",
        "containers: [{name: a, tty: true, stdin: true}, name: gone]",
        "containers: [{name: a, image: new, stdin: true}]",
    ),
    "a volume retains only local's keys": (
        "",
        "volumes: [{name: a, emptyDir: {}}]",
        "volumes: [{name: a, secret: {}}, {name: b, secret: {}}]",
        "volumes: [{name: a, emptyDir: {}}, {name: b, secret: {}}]",
    ),
    "local reorders among others' items": tuple(map(containers, ["AB", "BA", "XAYB", "XYBA"])),
    "a new item in front stays in front": tuple(map(containers, ["AB", "NAB", "AXB", "NAXB"])),
    "a new item at the end precedes others' items": tuple(map(containers, ["AB", "ABN", "ABX", "ABNX"])),
}


@pytest.mark.parametrize("name", MERGES)
def test_a_built_in_kind_merges_by_its_schema(name):
    *inputs, merged = map(with_spec, MERGES[name])

    assert merge_objects(*inputs) == merged


def test_the_lists_of_a_custom_resource_are_replaced():
    inputs = [with_spec(containers(names), "example.com/v1", "Widget") for names in ("A", "B", "AX")]

    assert merge_objects(*inputs)["spec"] == {"containers": [{"name": "B"}]}


@pytest.mark.parametrize(
    ("recorded", "remote", "conflicts"),
    [
        ("hostname: a", "hostname: a, subdomain: b", []),
        ("hostname: a", "", ["spec.hostname: conflict detected, recorded value (a) and remote value (unset)"]),
        (containers("AB"), containers("XBA"), []),
        (
            "containers: [{name: a, image: one, args: [x]}]",
            "containers: [{name: a, image: two, args: [z]}]",
            [
                "spec.containers[name=a].image: conflict detected, recorded value (one) and remote value (two)",
                "spec.containers[name=a].args[0]: conflict detected, recorded value (x) and remote value (z)",
            ],
        ),
    ],
)
def test_a_recorded_value_that_changed_conflicts_even_if_local_agrees(recorded, remote, conflicts):
    assert find_conflicts(with_spec(recorded), with_spec(remote), with_spec(remote)) == conflicts


@pytest.mark.parametrize(
    ("local", "cause"),
    [
        (with_spec("containers: [image: a]"), "does not contain declared merge key: name"),
        (with_spec("", kind="Service"), "local is a v1 Service, remote a v1 Pod"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(local, cause):
    with pytest.raises(ManifestError, match=cause):
        merge_objects({}, local, with_spec(containers("A")))


def test_the_command_reads_recorded_from_the_annotation_and_renews_it(tmp_path):
    remote = with_spec("hostname: a, subdomain: b")
    remote["metadata"]["annotations"] = {LAST_APPLIED: json.dumps(with_spec("hostname: a"))}
    write_files(tmp_path, {"local.yaml": with_spec("priority: 1")})

    done = kubesim("merge", "--local", tmp_path / "local.yaml", "--remote", "-", stdin=json.dumps(remote))

    merged = yaml.safe_load(done.stdout)
    assert merged["spec"] == {"priority": 1, "subdomain": "b"}
    assert json.loads(merged["metadata"]["annotations"][LAST_APPLIED])["spec"] == {"priority": 1}


def test_a_conflict_exits_with_1_and_prints_no_object(tmp_path):
    write_files(tmp_path, {"old": with_spec("priority: 1"), "new": with_spec("priority: 2")})

    done = kubesim("merge", "--recorded=old", "--local=old", "--remote=new", "--fail-on-conflict", cwd=tmp_path)

    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "spec.priority: conflict detected, recorded value (1) and remote value (2)\n"


def service(name, *ports):
    spec = {"clusterIP": "None", "ports": [{"name": f"p{port}", "port": port} for port in ports]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def test_a_client_side_apply_keeps_what_others_added_and_writes_nothing_twice(bare):
    bare.apply(service("web", 1, 2), server_side=False)
    bare.apply(service("web", 3), manager="other")

    stored = bare.apply(service("web", 2, 4), server_side=False)

    assert {port["port"] for port in stored["spec"]["ports"]} == {2, 3, 4}
    assert bare.apply(service("web", 2, 4), server_side=False) == stored


def test_a_client_side_apply_refuses_unknown_fields_and_a_stale_version(bare):
    stale = bare.apply(service("web", 1), server_side=False)
    bare.apply(service("web", 2), server_side=False)

    with pytest.raises(ApiError, match='unknown field "spek"'):
        bare.apply(service("web", 3) | {"spek": {}}, server_side=False)
    with pytest.raises(ApiError, match="the object has been modified"):
        bare.apply(stale, server_side=False)


def test_a_client_side_apply_stores_what_kubectl_stores(bare):
    kubectl = [require("kubectl"), "--kubeconfig", bare.kubeconfig, "apply", "--validate=false", "-f", "-"]
    for ports in ([1, 2], [3, 2]):
        subprocess.run(kubectl, input=json.dumps(service("web", *ports)), text=True, check=True)
    theirs = bare.get("service", "web")
    bare.delete("service", "web")

    for ports in ([1, 2], [3, 2]):
        ours = bare.apply(service("web", *ports), server_side=False)

    assert (ours["spec"], ours["metadata"]["annotations"]) == (theirs["spec"], theirs["metadata"]["annotations"])


def test_the_examples_in_the_docs(tmp_path):
    run_page("docs/merge.md", tmp_path)
