import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubesim import ApiWarning, Cluster
from kubesim.registry.gatekeeper.rego import engine

from support.constraints import config, config_map, constraint, denial, namespace, rego_rule, template
from support.mutators import provider
from support.programs import require
from support.webhook_server import WebhookServer

RULE = constraint(kind="Rule", match={"namespaces": ["default", "shop"]})


@pytest.fixture(autouse=True)
def opa():
    require("opa")


def test_both_versions_run_side_by_side_each_with_its_own_libs(bare):
    old = template(
        "Old",
        rego='package same # data.x\nimport data.lib.words\nviolation[{"msg": words.of(input.review)}] { any([true]) }',
        libs=['package lib.words\nof(review) = sprintf("data.lib #%v", [{review.operation}])'],
    )
    source = {
        "version": "v1",
        "rego": 'package same\nviolation contains {"msg": data.lib.words.of(input)} if input.parameters.label',
        "libs": ["package lib.words\nof(given) := given.review.namespaceObject.metadata.name"],
    }
    new = template("New", code=[{"engine": "Rego", "source": source}])
    bare.apply([old, new, constraint("old", "Old"), constraint("new", "New")])

    assert denial(bare.create, config_map()) == '[old] data.lib #{"CREATE"}\n[new] default'


@pytest.mark.parametrize(
    ("rego", "message"),
    [
        ('package p\nviolation[{"msg": x}] {\n  true\n}', "template:2: rego_unsafe_var_error: var x is unsafe"),
        ("package p\n\nviolation[x] { ) }", "template:3: rego_parse_error"),
        ("package p\nallow { true }", "missing required rules: [violation]"),
        ("package p\nviolation[x] { x := data.secrets }", "disallowed ref data.secrets"),
        ("package p\nviolation[x] { x := http.send({}) }", "undefined function http.send"),
        ('package p\nviolation[x] { x := http["send"]({}) }', "undefined function http.send"),
        ('package p\nviolation[x] { x := net.lookup_ip_addr("localhost") }', "undefined function net.lookup_ip_addr"),
        ("package p\nviolation[x] { x := json.verify_schema({}) }", "undefined function json.verify_schema"),
    ],
)
def test_rego_that_does_not_compile_is_reported_and_gets_no_definition(bare, rego, message):
    with pytest.warns(ApiWarning, match="does not compile"):
        bare.create(template("Rule", rego=rego))

    status = bare.get("constrainttemplate", "rule")["status"]

    assert message in status["byPod"][0]["errors"][0]["message"]
    assert (status["created"], bare.list("crd")) == (False, [])


def test_a_policy_that_fails_is_violated(bare):
    rego = 'package p\nsize = 1\nsize = 2 { input.review }\nviolation[{"msg": "big"}] { size > 2 }'
    bare.apply([template("Rule", rego=rego), RULE])

    assert "eval_conflict_error: complete rules must not produce multiple outputs" in denial(bare.create, config_map())


def test_a_policy_that_overruns_is_stopped_and_holds_up_nothing_else(bare, monkeypatch):
    endless = 'input.review.name == "slow"; n := numbers.range(1, 3000); n[_] + n[_] + n[_] == 0; msg := "found"'
    bare.apply([rego_rule(endless), RULE, config_map("first")])

    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(engine, "TIME_LIMIT", 1)
        slow, served = pool.submit(denial, bare.create, config_map("slow")), 0
        while not slow.done() and served < 20:
            served += len(bare.list("configmaps"))

    assert served == 20
    assert slow.result() == "[owned] eval_cancel_error: the policy ran past its time limit"
    bare.create(config_map("quick"))


def test_the_inventory_holds_what_is_synced(bare):
    listing = (
        'names := {name | data.inventory.namespace[_].v1.ConfigMap[name]} | {name | data.inventory.cluster["rbac.'
        'authorization.k8s.io/v1"].ClusterRole[name]; endswith(name, ":basic-user")}\n'
        'input.review.name == "ask"; msg := concat(" ", names)'
    )
    bare.apply([rego_rule(listing), RULE, namespace("shop"), config_map("a"), config_map("b", namespace="shop")])
    assert denial(bare.create, config_map("ask")) == "[owned] "

    unsynced = [{"excludedNamespaces": ["shop", "kube-*"], "processes": ["sync"]}]
    bare.apply(config(sync={"syncOnly": [{"version": "v1", "kind": "ConfigMap"}]}, match=unsynced))
    bare.create(config_map("c"))
    assert denial(bare.create, config_map("ask")) == "[owned] a c"

    roles = {"gvks": [{"group": "rbac.authorization.k8s.io", "version": "v1", "kind": "ClusterRole"}]}
    sync_set = {"apiVersion": "syncset.gatekeeper.sh/v1alpha1", "kind": "SyncSet", "metadata": {"name": "roles"}}
    bare.apply(sync_set | {"spec": roles})
    bare.delete("configmap", "a")
    assert denial(bare.create, config_map("ask")) == "[owned] c system:basic-user"


def test_external_data_asks_a_provider_even_with_what_it_has_just_learnt(bare):
    def answer(request):
        items = [{"key": key, "value": f"{key}!"} for key in request["keys"]]
        return {"items": [*items, {"key": "x", "error": "unsigned"}]}

    lookups = """
        first := external_data({"provider": "loud", "keys": [input.review.name]})
        second := external_data({"provider": "loud", "keys": [first.responses[0][1]]})
        missing := external_data({"provider": "none", "keys": ["a"]})
        msg := sprintf("%v %v %v %v", [second.responses, second.errors, second.status_code, missing.system_error])
    """
    with WebhookServer() as server:
        bare.apply([provider("loud", **server.client_config(answer)), rego_rule(lookups), RULE])

        message = denial(bare.create, config_map("a"))

    assert message == '[owned] [["a!", "a!!"]] [["x", "unsigned"]] 200 key is not found in provider cache'


def test_the_engine_leaves_nothing_behind(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with Cluster(controllers="none") as cluster:
        cluster.apply([rego_rule('msg := "no"'), RULE])
        assert denial(cluster.create, config_map()) == "[owned] no"
        assert list(folder.glob("kubesim-rego-*"))

    assert not list(folder.glob("kubesim-rego-*"))
