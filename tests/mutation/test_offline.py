import asyncio

import pytest
import yaml

from kubesim.manifests.loader import ManifestError
from kubesim.manifests.mutation import Mutation
from kubesim.registry.gatekeeper.system import read_rule

from support.docs import run_page
from support.files import write_files
from support.mutators import assign, assign_image, assign_metadata, deployment, expansion_template, modify_set, pod
from support.programs import kubesim

SHOP = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"tier": "gold"}}}


def mutated(obj, *rules):
    async def run():
        async with Mutation(list(rules), namespace="shop", username="admin", operation="CREATE") as mutation:
            return [result.obj for result in await mutation.run(obj)]

    return asyncio.run(run())


def must(condition, sub_path):
    return [{"subPath": sub_path, "condition": condition}]


# A spec, the mutators, and what the spec becomes.
MUTATIONS = {
    "missing parents are made": ("{}", [assign("a", "spec.a[k: 1].'b.c'", 2)], "{a: [{k: 1, b.c: 2}]}"),
    "a new list keeps repeated values": ("{}", [modify_set("a", "spec.a", ["-v", "-v"])], "{a: [-v, -v]}"),
    "a list that exists gets each value once": ("{a: []}", [modify_set("a", "spec.a", ["-v", "-v"])], "{a: [-v]}"),
    "a glob makes nothing": ("{}", [assign("a", "spec.a[k: *].b", 2)], "{}"),
    "a number is not its text": ("{a: [k: '1']}", [assign("a", "spec.a[k: 1].b", 2)], "{a: [k: '1', {k: 1, b: 2}]}"),
    "an item is replaced whole": ("{a: [{k: x, b: 1}]}", [assign("a", "spec.a[k: x]", {"k": "x"})], "{a: [k: x]}"),
    "a path test decides under each item": (
        "{a: [b: 1, {}]}",
        [assign("a", "spec.a[k: *].b", 2, pathTests=must("MustNotExist", "spec.a[k: *].b"))],
        "{a: [b: 1, b: 2]}",
    ),
    "the later name wins": ("{}", [assign("z", "spec.a", 1), assign("b", "spec.a", 2)], "{a: 1}"),
    "a second pass sees what the first made": (
        "{}",
        [assign("a", "spec.a.b", 1, pathTests=must("MustExist", "spec.a")), assign("b", "spec.a.c", 2)],
        "{a: {b: 1, c: 2}}",
    ),
    "a value comes from the metadata": (
        "{}",
        [assign("a", "spec.a", source={"fromMetadata": {"field": "namespace"}})],
        "{a: shop}",
    ),
    "a set gains what it lacks": ("{a: [2, true]}", [modify_set("a", "spec.a", [1, 2])], "{a: [2, true, 1]}"),
    "a set loses every copy": ("{a: [1, 2, 1]}", [modify_set("a", "spec.a", [1], operation="prune")], "{a: [2]}"),
    "a tag includes the digest": (
        "{a: 'host:5000/app:1@sha256:ab'}",
        [assign_image("a", "spec.a", assignTag=":2")],
        "{a: 'host:5000/app:2'}",
    ),
    "a first word is no domain": (
        "{a: team/app}",
        [assign_image("a", "spec.a", assignDomain="a.io")],
        "{a: a.io/team/app}",
    ),
}


@pytest.mark.parametrize("name", MUTATIONS)
def test_mutators_write_at_their_location(name):
    before, rules, after = MUTATIONS[name]

    assert mutated(pod() | {"spec": yaml.safe_load(before)}, *rules) == [pod() | {"spec": yaml.safe_load(after)}]


@pytest.mark.parametrize(
    ("criterion", "fitting", "other"),
    [
        ("kinds", [{"apiGroups": ["*"], "kinds": ["Pod"]}], [{"apiGroups": ["apps"]}]),
        ("scope", "Namespaced", "Cluster"),
        ("namespaces", ["*ho*"], ["sho"]),
        ("excludedNamespaces", ["kube-*"], ["*op"]),
        ("labelSelector", {"matchLabels": {"app": "web"}}, {"matchLabels": {"tier": "gold"}}),
        ("namespaceSelector", {"matchLabels": {"tier": "gold"}}, {"matchLabels": {"app": "web"}}),
        ("name", "w*", "w"),
        ("source", "Original", "Generated"),
    ],
)
def test_each_match_criterion_selects(criterion, fitting, other):
    rules = [
        assign(name, f"spec.{name}", 1, match={criterion: value}) for name, value in (("a", fitting), ("b", other))
    ]

    (result,) = mutated(pod(labels={"app": "web"}), SHOP, *rules)

    assert result["spec"].keys() == {"containers", "a"}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (assign("a", "spec.a[0]", 1), "invalid location"),
        (assign("a", "spec.a[k: x].k", "y"), "changing the item key is not allowed"),
        (assign("a", "spec.a[k: *]", {"k": "x"}), "can't append to a globbed list"),
        (assign("a", "spec.a", 1, pathTests=must("MustExist", "spec.b")), "is not a prefix of location"),
        (assign("a", "spec.a", 1, pathTest=[]), "spec.parameters.pathTest: Extra inputs are not permitted"),
        (assign("a", "spec.a", 1) | {"kind": "assign"}, "assign a: no such kind; there are Assign, "),
        (assign_image("a", assignTag="1"), "must be an image tag or digest"),
        (assign_metadata("a", "metadata.name", "x"), "invalid location for assignmetadata a"),
        (expansion_template("a", kinds=("", "Pod")), "generates Pod, but also applies to that same GVK"),
    ],
)
def test_a_faulty_rule_is_refused_with_the_cause(rule, cause):
    with pytest.raises(ManifestError) as refusal:
        mutated(pod(), rule)

    assert cause in str(refusal.value)


def test_a_copy_is_the_same_mutator_and_a_new_value_is_not():
    mutator = read_rule(assign("a", "spec.a", 1))

    assert str(mutator.copy()) == "Assign//a:0"
    assert not mutator.differs_from(mutator.copy())
    assert mutator.differs_from(read_rule(assign("a", "spec.a", True)))


def by_namespace(**labels):
    return assign("a", "spec.a", 1, match={"namespaceSelector": {"matchLabels": labels}})


def test_a_namespace_must_be_among_the_files_if_its_labels_decide():
    with pytest.raises(ManifestError, match=r"Assign/a failed for Pod shop/web: .* labels of the Namespace shop"):
        mutated(pod(), by_namespace(tier="gold"))


@pytest.mark.parametrize(
    ("obj", "labels", "selected"),
    [
        (pod(), {"kubernetes.io/metadata.name": "shop"}, True),
        (pod(), {"kubernetes.io/metadata.name": "other", "tier": "gold"}, False),
        (pod(namespace="default"), {"tier": "gold"}, False),
        (deployment(), {"tier": "gold"}, False),
    ],
)
def test_a_namespace_may_be_missing_if_the_answer_is_clear(obj, labels, selected):
    assert ("a" in mutated(obj, by_namespace(**labels))[0]["spec"]) == selected


def test_generated_objects_are_mutated_and_expanded_in_turn():
    job_spec = {"spec": {"template": {"spec": pod()["spec"]}}}
    cron_job = {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "metadata": {"name": "a", "namespace": "shop"},
        "spec": {"jobTemplate": job_spec},
    }
    rules = [
        expansion_template("jobs", "spec.jobTemplate", kinds=("batch", "CronJob"), generated="Job"),
        expansion_template("pods", kinds=("batch", "Job")),
        assign("through-the-job", "spec.template.spec.hostname", "h", kinds=("batch", "Job")),
        assign("generated", "spec.priority", 1, match={"source": "Generated"}),
        assign("original", "spec.hostPID", True, match={"source": "Original"}),
        assign("on-create", "spec.hostIPC", True, operations=["CREATE"]),
    ]

    parent, job, child = mutated(cron_job, *rules)

    assert parent["spec"]["jobTemplate"]["spec"]["template"]["spec"] == pod()["spec"]
    assert (job["metadata"]["name"], child["metadata"]["name"]) == ("a-job", "a-job-pod")
    assert (child["metadata"]["namespace"], child["metadata"]["ownerReferences"][0]["name"]) == ("shop", "a-job")
    assert child["spec"] == pod()["spec"] | {"hostname": "h", "priority": 1}


def test_the_command_explains_expansions_and_warns_of_conflicts(tmp_path):
    rules = [
        expansion_template("pods"),
        assign("a", "spec.a", 1),
        assign("b", "spec.b.c", 1),
        modify_set("c", "spec.b", []),
    ]
    write_files(tmp_path, {"rules.yaml": rules})

    done = kubesim("mutate", "--mutators", tmp_path, "--explain", "-", stdin=yaml.dump(deployment()))

    assert [obj["kind"] for obj in yaml.safe_load_all(done.stdout)] == ["Deployment", "Pod"]
    assert [line for line in done.stdout.splitlines() if line.startswith("#")] == [
        "# No mutator changed this object",
        "# Generated by ExpansionTemplate/pods; never stored",
        "# Assign/a changed spec.a: (unset) -> 1",
    ]
    assert done.stderr.startswith("warning: Assign/b is skipped: the following mutators have conflicting schemas")


def test_the_examples_in_the_docs(tmp_path):
    run_page("docs/mutators.md", tmp_path)
