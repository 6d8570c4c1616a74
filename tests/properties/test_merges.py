"""Server-side apply, strategic patches and client-side apply, each against a model made of dicts."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

import kubesim

from support.objects import deployment

variables = st.dictionaries(st.sampled_from("ABCD"), st.sampled_from("12"))
_numbers = itertools.count()


def with_variables(name, values):
    obj = deployment(name)
    if values:
        obj["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": k, "value": v} for k, v in values.items()]
    return obj


def variables_of(obj):
    return {entry["name"]: entry["value"] for entry in obj["spec"]["template"]["spec"]["containers"][0].get("env", [])}


@given(st.lists(st.tuples(st.sampled_from(["first", "second", "third"]), variables, st.booleans()), max_size=6))
def test_an_applied_value_lives_while_someone_owns_it_and_changes_only_by_force(shared_cluster, steps):
    name, values, owners, mentioned = f"merge-{next(_numbers)}", {}, {}, {}
    for manager, sent, force in steps:
        clashes = [key for key in sent if values.get(key, sent[key]) != sent[key] and owners[key] - {manager}]
        try:
            stored = shared_cluster.apply(with_variables(name, sent), manager=manager, force=force)
        except kubesim.ApiError as error:
            assert error.code == 409 and clashes and not force
            continue
        assert force or not clashes
        mentioned[manager] = set(sent)
        for key in {*sent, *values}:
            others = set() if key in clashes else owners.get(key, set()) - {manager}
            owners[key] = others | ({manager} if key in sent else set())
        values = {key: value for key, value in (values | sent).items() if owners[key]}
        found = stored["spec"]["template"]["spec"]["containers"][0].get("env", [])
        assert {entry["name"]: entry["value"] for entry in found if "value" in entry} == values
        assert {entry["name"] for entry in found} == set().union(*mentioned.values())
        assert shared_cluster.apply(with_variables(name, sent), manager=manager) == stored


@given(variables, variables, st.sets(st.sampled_from("ABCD")))
def test_a_strategic_patch_merges_by_key_and_is_idempotent(shared_cluster, before, changed, removed):
    name, removed = f"merge-{next(_numbers)}", removed - set(changed)
    shared_cluster.create(with_variables(name, before))
    patch = with_variables(name, changed)
    if before and removed:
        entries = patch["spec"]["template"]["spec"]["containers"][0].setdefault("env", [])
        entries += [{"name": key, "$patch": "delete"} for key in sorted(removed)]
    once = shared_cluster.patch("deploy", name, patch, type="strategic")
    assert variables_of(once) == {key: value for key, value in (before | changed).items() if key not in removed}
    assert variables_of(shared_cluster.patch("deploy", name, patch, type="strategic")) == variables_of(once)


@given(variables, variables, variables.filter(bool))
def test_a_client_side_apply_removes_only_what_it_applied_before(shared_cluster, first, by_others, second):
    name = f"merge-{next(_numbers)}"
    shared_cluster.apply(with_variables(name, first), server_side=False)
    shared_cluster.patch("deploy", name, with_variables(name, by_others), type="strategic")
    stored = shared_cluster.apply(with_variables(name, second), server_side=False)
    assert variables_of(stored) == {key: value for key, value in by_others.items() if key not in first} | second
