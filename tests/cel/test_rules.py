"""Rules in the schema of a custom resource, and selectors of devices."""

import pytest

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
TEXT, INTEGER = {"type": "string", "maxLength": 33}, {"type": "integer"}


def rules(*tests):
    return {"x-kubernetes-validations": [{"rule": test} if isinstance(test, str) else test for test in tests]}


def fields(**properties):
    return {"type": "object", "properties": properties}


def items(item, limit=8):
    return {"type": "array", "items": item, "maxItems": limit}


def keyed(**properties):
    item = fields(name=TEXT, **properties) | {"required": ["name"]}
    return items(item) | {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}


def definition(api, spec):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": fields(spec=spec)}}
    group, names = f"{api.ns}.example.com", {"plural": "things", "kind": "Thing"}
    return {
        "metadata": {"name": f"things.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def create(api, schema, spec):
    api.post(CRDS, definition(api, schema)).ok()
    thing = {"apiVersion": f"{api.ns}.example.com/v1", "kind": "Thing", "metadata": {"name": "one"}, "spec": spec}
    return api.post("/apis/{ns}.example.com/v1/namespaces/{ns}/things", thing)


def change(api, spec):
    return api.patch("/apis/{ns}.example.com/v1/namespaces/{ns}/things/one", {"spec": spec}, dryRun="All")


@pytest.mark.parametrize(
    ("test", "cost"),
    [
        ("self.tags.exists_one(tag, tag in ['a', 'b'])", 109),
        ("self.tags.all(tag, tag.matches('^[a-z]+$'))", 227),
        ("self.tags.join(',') == self.name", 111),
    ],
)
def test_estimated_cost_decides_to_the_unit(api, test, cost):
    item = fields(name=TEXT, tags=items(TEXT, 7)) | rules(test)
    most = 10_000_000 // cost
    assert api.post(CRDS, definition(api, items(item, most)), dryRun="All").code == 201
    (cause,) = api.post(CRDS, definition(api, items(item, most + 1)), dryRun="All").causes
    assert "estimated rule cost exceeds budget by factor of 1.0000" in cause


def test_rules_that_are_too_costly_together_are_refused(api):
    spec = items(INTEGER | rules(*["self > 0"] * 11), 5_000_000)
    *contributors, total = api.post(CRDS, definition(api, spec)).causes
    assert len(contributors) == 4
    assert "total for entire OpenAPIv3 schema exceeds budget by factor of 1.100000x" in total


def test_rule_that_costs_too_much_on_an_object_stops_the_rest(api):
    schema = items(INTEGER, 1000) | rules("self.all(a, self.all(b, a >= 0))", "false")
    (cause,) = create(api, schema, list(range(447))).causes
    assert "no further validation rules will be run due to call cost exceeds limit" in cause


def test_null_field_is_absent_but_null_item_is_there(api):
    nullable = TEXT | {"nullable": True}
    schema = fields(note=nullable, notes=items(nullable)) | rules("!has(self.note) && type(self.notes[0]) == null_type")
    assert create(api, schema, {"note": None, "notes": [None]}).code == 201


def test_keyed_lists_compare_and_join_by_key(api):
    create(
        api, keyed(size=INTEGER) | rules("self == oldSelf", "size(self + oldSelf) == 2"), [{"name": "a"}, {"name": "b"}]
    ).ok()
    assert change(api, [{"name": "b"}, {"name": "a"}]).code == 200
    assert len(change(api, [{"name": "b", "size": 1}, {"name": "a"}]).causes) == 1
    assert len(change(api, [{"name": "c"}, {"name": "a"}]).causes) == 2


def test_formats_are_read_as_their_types(api):
    schema = fields(span={"type": "string", "format": "duration"}, day={"type": "string", "format": "date"})
    shown = {"rule": "false", "messageExpression": "string(self.day + self.span)"}
    (cause,) = create(api, schema | rules(shown), {"span": "3 days", "day": "2020-01-02"}).causes
    assert cause.endswith("2020-01-05T00:00:00Z")


def test_unchanged_item_that_breaks_a_new_rule_only_warns(api):
    old = {"name": "old", "size": 0}
    create(api, keyed(size=INTEGER), [old]).ok()
    api.patch(CRDS + "/things.{ns}.example.com", definition(api, keyed(size=INTEGER | rules("self > 0")))).ok()

    answer = change(api, [{"name": "new", "size": 0}, old])

    assert answer.causes == ['spec[0].size: Invalid value: "integer": failed rule: self > 0']
    assert answer.warnings == ['spec[1].size: Invalid value: "integer": failed rule: self > 0']


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("device.attributes['example.com'].fast", None),
        ("cel.bind(own, device.capacity['example.com'], own.memory.isGreaterThan(quantity('1Gi')))", None),
        ("device.model == 'a'", "undefined field 'model'"),
        ("device.driver", "must evaluate to bool or the unknown type, not string"),
        ("device.attributes.all(x, " * 4 + "true" + ")" * 4, "too complex, exceeds cost limit"),
    ],
)
def test_device_selector_is_checked(api, expression, fault):
    device_class = {"metadata": {"name": "one"}, "spec": {"selectors": [{"cel": {"expression": expression}}]}}
    answer = api.post("/apis/resource.k8s.io/v1/deviceclasses", device_class, dryRun="All")
    assert fault in answer.causes[0] if fault else answer.code == 201


def test_rule_as_deep_as_allowed_is_priced_and_run(api):
    deep = "false || true && bool(" * 249 + "self.a" + ")" * 249
    schema = fields(a={"type": "boolean"}) | rules({"rule": deep, "message": "a is false"})
    assert create(api, schema, {"a": True}).code == 201
    assert "a is false" in change(api, {"a": False})["message"]
