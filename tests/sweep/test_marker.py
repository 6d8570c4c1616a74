"""`kubesim_sweep`, from a user's own project in a pytest process of its own."""

import re
from pathlib import Path

_HEAD = """
import asyncio, contextlib, secrets, time, unittest
import pytest
from support.http import Api
from support.objects import *

sweep = pytest.mark.kubesim_sweep

def create(kube, obj):
    with Api(kube.kubeconfig) as api:
        api.post(CONFIG_MAPS, obj).ok()
"""
_BARE = ("-o", "kubesim_controllers=none")


def test_each_planted_bug_is_found_and_no_corrected_form_is_blamed(outcomes):
    found = outcomes(Path(__file__).with_name("planted.py").read_text())
    assert [found[f"test_{name}[corrected]"] for name in ("generating", "finalizing", "reporting")] == ["", "", ""]
    assert "1 finding in" in found["test_generating[buggy]"]
    assert "a lost answer at create configmaps default by admin" in found["test_generating[buggy]"]
    assert "duplicate: configmaps default/page-* (2, and 1 in the clean run)" in found["test_generating[buggy]"]
    assert "leak: configmaps default/page" in found["test_finalizing[buggy]"]
    assert "a conflict at update widgets/status default/one" in found["test_reporting[buggy]"]
    assert "status.ready is absent, and true in the clean run" in found["test_reporting[buggy]"]


def test_a_finding_has_its_trace_and_a_line_that_repeats_it(outcomes):
    source = """
MARK
def test_it(kube):
    LINE
    with Api(kube.kubeconfig) as api:
        codes = [api.get(CONFIG_MAPS).code for _ in range(2)]
    assert codes[1] != 429
"""
    swept = _HEAD + source.replace("MARK", "@sweep").replace("LINE", "")
    report = outcomes(swept, *_BARE, "--kubesim-trace=retain-on-failure")["test_it"]
    assert "1 finding in 4 of 4 faults" in report and "the test failed at test_it.py:" in report
    assert Path(re.search("trace: (.*)", report)[1]).stat().st_size
    line = re.search("repeat: (.*)", report)[1]
    by_line = source.replace("MARK", "").replace("LINE", line)
    by_marker = source.replace("MARK", f"@sweep(only={line.replace('kube.fail', 'dict')})").replace("LINE", "")
    again = outcomes(_HEAD + by_line + by_marker.replace("test_it", "test_only"), *_BARE)
    assert "assert 429 != 429" in again["test_it"] and "1 finding in 1 of 1 faults" in again["test_only"]


def test_fixtures_limits_and_async_tests(outcomes):
    source = """
made, struck = [], {}

@pytest.fixture(scope="module")
def wide():
    made.append("wide")

@pytest.fixture
async def operator(kube, wide):
    async def operate():
        await kube.aio.wait_for("configmap", "order")
        await asyncio.sleep(0.05)  # the test is over by now
        while not await kube.aio.list("configmaps", labels="made=yes"):
            with contextlib.suppress(Exception):
                create(kube, config_map("page", {"made": "yes"}))

    made.append("narrow")
    task = asyncio.create_task(operate())
    yield
    await task

@sweep(verb="create", resource="cm")
async def test_async(kube, operator):
    await kube.aio.create(config_map("order"))

SEEDED = [pytest.param(key, marks=sweep(limit=2, seed=seed, patience=0)) for key, seed in zip("abc", (1, 1, 2))]

@pytest.mark.parametrize("key", SEEDED)
def test_limit(kube, key):
    kube.clear_faults()
    with Api(kube.kubeconfig) as api:
        for name in "abcdefgh":
            api.get(f"{CONFIG_MAPS}/{name}")
    struck.setdefault(key, []).extend(str(request) for request in kube.requests if request.fault)

def test_afterwards():
    assert made == ["wide", *["narrow"] * 5]
    assert len(struck["a"]) == 2 and struck["a"] == struck["b"] != struck["c"]
"""
    found = outcomes(_HEAD + source, *_BARE)
    assert len(found) == 5 and not any(found.values()), found


def test_what_differs_by_chance_is_no_finding_and_secrets_stay_hidden(outcomes):
    source = """
SERVICE = {"apiVersion": "v1", "kind": "Service", "metadata": {"generateName": "web-"}}

def scenario(kube, tries):
    service = kube.create(SERVICE | {"spec": {"type": "NodePort", "ports": [{"port": 80}], "selector": {"app": "web"}}})
    kube.apply(deployment(replicas=2))
    space = f"test-{secrets.token_hex(4)}"
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": space}})
    facts = {"at": time.strftime("%F %T"), "epoch": str(int(time.time())), "password": secrets.token_hex(8)}
    page = config_map(f"page-{secrets.token_hex(4)}", **facts, url=f"http://{service['spec']['clusterIP']}:80")
    page["metadata"]["annotations"] = {secrets.token_hex(4): service["metadata"]["name"]}
    with Api(kube.kubeconfig, space) as api:
        count = 1 if api.post(CONFIG_MAPS, page).code == 201 else 2
        api.post(CONFIG_MAPS, page)
    kube.create({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"n": tries(count)}})
    kube.settle()

ONE = {"verb": "create", "status": 500, "times": 1}

@sweep(only=ONE, ignore="secrets:data.n")
def test_chance(kube):
    scenario(kube, str)

@sweep(only=ONE, patience=1)
def test_secret(kube):
    scenario(kube, lambda count: f"hunter{count}")
"""
    found = outcomes(_HEAD + source)
    assert found["test_chance"] == ""
    assert re.findall("(?:changed|leak|missing|duplicate): .*", found["test_secret"]) == [
        "changed: secrets default/s: data.n is a secret value, and a secret value in the clean run"
    ]


def test_a_sweep_that_would_prove_nothing_fails(outcomes):
    source = """
@sweep
def test_broken(kube):
    assert 1 == 2

@sweep
def test_silent(kube):
    kube.list("pods")

@sweep(resource="gadgets")
def test_misspelt(kube):
    create(kube, config_map("a"))

@sweep(limit=0)
def test_bad_limit(kube): ...

@sweep
def test_shared(kube_module): ...

@sweep
@pytest.mark.skip(reason="later")
def test_skipped(kube): ...

@pytest.mark.usefixtures("kube")
class TestOldStyle(unittest.TestCase):
    @sweep
    def test_unittest(self):
        self.assertEqual(3, 4)

@sweep(limit=1)
@pytest.mark.xfail(strict=True)
def test_known(kube):
    create(kube, config_map("a"))
"""
    found = outcomes(_HEAD + source, *_BARE)
    assert "assert 1 == 2" in found["test_broken"] and "3 != 4" in found["test_unittest"]
    assert "nothing to sweep: outside clients made 0 requests" in found["test_silent"]
    assert "nothing to sweep" in found["test_misspelt"] and "gadgets" in found["test_misspelt"]
    assert "limit: Input should be greater than or equal to 1" in found["test_bad_limit"]
    assert "use the fixture `kube`" in found["test_shared"]
    assert found["test_skipped"].startswith("skipped") and found["test_known"].startswith("skipped")
