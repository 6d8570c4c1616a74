"""A user's tests of the operators with planted bugs. `test_marker.py` runs them in a pytest of their own."""

from functools import partial

import pytest

from support import operators
from support.objects import config_map, widget, widget_definition

pytestmark = [
    pytest.mark.kubesim(controllers="none", load=[widget_definition()]),
    pytest.mark.kubesim_sweep(verb=("create", "update", "delete"), patience=2),
    pytest.mark.parametrize("buggy", [True, False], ids=["buggy", "corrected"]),
]


@pytest.fixture
def start(kube, buggy):
    return lambda reconcile: operators.running(kube, partial(reconcile, buggy=buggy))


@pytest.fixture
def generating(kube, start):
    kube.create(widget("one"))
    with start(operators.generating):
        yield


@pytest.fixture
def finalizing(kube, start):
    kube.apply([config_map("page"), widget("one") | {"metadata": {"name": "one", "finalizers": ["example.com/page"]}}])
    kube.delete("widget", "one")
    with start(operators.finalizing):
        yield


@pytest.fixture
def reporting(kube, start):
    kube.create(widget("one"))
    with start(operators.reporting):
        yield


def test_generating(kube, generating):
    kube.wait_for("widget", "one", "jsonpath={.status.ready}=true")


def test_finalizing(kube, finalizing):
    kube.wait_for("widget", "one", "delete")


@pytest.mark.kubesim_sweep(patience=2)  # its reads and watches too, which the three have in common
def test_reporting(kube, reporting):
    kube.wait_for("configmap", "page")
