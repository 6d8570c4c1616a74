"""A list gives what a plain filter over all objects would, in one page or in many."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.http import Api
from support.objects import CONFIG_MAPS, config_map, names

LABELS = {
    f"n{number:02}": {key: value for key, value in zip("abc", values, strict=True) if value is not None}
    for number, values in enumerate(itertools.product([None, "", "1", "2"], repeat=3))
}
FORMS = {
    "{k}={v}": lambda found, v, w: found == v,
    "{k} == {v}": lambda found, v, w: found == v,
    "{k}!={v}": lambda found, v, w: found != v,
    "{k} in ({v},{w})": lambda found, v, w: found in (v, w),
    "{k} notin ({v}, {w})": lambda found, v, w: found not in (v, w),
    "{k}": lambda found, v, w: found is not None,
    "!{k}": lambda found, v, w: found is None,
    "{k}>{w}": lambda found, v, w: bool(found) and found > w,
    "{k}<{w}": lambda found, v, w: bool(found) and found < w,
}
terms = st.tuples(*map(st.sampled_from, (list(FORMS), "abcd", ["", "1", "2"], "123")))


@pytest.fixture(scope="module")
def labelled(shared_cluster):
    shared_cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "labelled"}})
    shared_cluster.apply([config_map(name, labels) for name, labels in LABELS.items()], namespace="labelled")
    with Api(shared_cluster.kubeconfig, "labelled") as api:
        yield api


@given(st.lists(terms, max_size=3), st.sampled_from([0, 5, 64]))
def test_pages_of_a_selection_hold_exactly_what_matches(labelled, chosen, limit):
    selector = ",".join(form.format(k=k, v=v, w=w) for form, k, v, w in chosen)
    found, token = [], ""
    while token is not None:
        page = labelled.get(CONFIG_MAPS, labelSelector=selector, limit=limit, **{"continue": token}).ok()
        found, token = found + names(page["items"]), page["metadata"].get("continue")
    assert found == [n for n, has in LABELS.items() if all(FORMS[form](has.get(k), v, w) for form, k, v, w in chosen)]
