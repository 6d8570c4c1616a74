import pytest

from support.definitions import (
    EMBEDDED,
    FREE_OBJECT,
    INTEGER,
    NUMBER,
    PRESERVED,
    STRING,
    Gizmos,
    array,
    fields,
    gizmo,
    keyed,
    version,
)

SCALE = {"scale": {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}}
INNER = {"apiVersion": "v1", "kind": "Thing"}


def with_field(api, schema):
    return Gizmos.install(api, version(spec=fields(a=schema)))


@pytest.mark.parametrize(
    ("schema", "sent", "stored"),
    [
        (fields(b=STRING), {"b": None, "c": 1}, {}),
        (fields(b=STRING | {"default": "x"}), {"b": None}, {"b": "x"}),
        (fields(b=STRING | {"default": "x", "nullable": True}), {"b": None}, {"b": None}),
        (array(STRING | {"default": "x"}), [None, "y"], ["x", "y"]),
        (fields(b=fields()) | PRESERVED, {"b": {"c": 1}, "d": {"e": None}}, {"b": {}, "d": {"e": None}}),
        ({"type": "object", "additionalProperties": True}, {"b": {"c": 1}}, {"b": {}}),
        (EMBEDDED | PRESERVED, INNER | {"metadata": {"name": "n", "z": 1}}, INNER | {"metadata": {"name": "n"}}),
        (NUMBER | {"multipleOf": 0.5}, 2.0, 2),
    ],
)
def test_value_is_pruned_and_defaulted(api, schema, sent, stored):
    assert repr(with_field(api, schema).create({"a": sent}).ok()["spec"]["a"]) == repr(stored)


@pytest.mark.parametrize(
    ("schema", "sent", "fault"),
    [
        (INTEGER, True, 'spec.a in body must be of type integer: "boolean"'),
        (INTEGER, 2**63, 'spec.a in body must be of type integer: "number"'),
        (INTEGER | {"enum": [1]}, 2, 'Unsupported value: 2: supported values: "1"'),
        (INTEGER | {"maximum": 2.5}, 3, "should be less than or equal to 2"),
        (STRING | {"maxLength": 1}, "ab", "Too long: may not be more than 1 byte"),
        (STRING | {"pattern": "^a$"}, "a\n", "should match '^a$'"),
        (STRING | {"not": {"enum": ["x"]}}, "x", '"spec.a" must not validate the schema (not)'),
        ({"type": "object", "additionalProperties": False}, {"b": 1}, "spec.a.b in body is a forbidden property"),
        (keyed(fields(k=STRING), "k"), [{"k": "x"}] * 3, 'spec.a[1]: Duplicate value: {"k":"x"}'),
        (EMBEDDED | PRESERVED, {"apiVersion": "v1"}, "spec.a.kind: Required value"),
        (STRING | {"x-kubernetes-validations": [{"rule": "self == 'y'"}]}, "x", "failed rule: self == 'y'"),
    ],
)
def test_invalid_value_is_refused(api, schema, sent, fault):
    (cause,) = with_field(api, schema).create({"a": sent}).causes

    assert fault in cause


def test_formats_are_checked(api):
    samples = {
        "byte": ("aA==", ""),
        "creditcard": ("4111 1111 1111 1111", "4111111111111112"),
        "date-time": ("2020-01-01t00:00:00z", "2020-01-01T24:00:00Z"),
        "duration": ("3 days", "1y"),
        "email": ("A <a@b.c>", "a..b@c"),
        "hostname": ("ä.de", "a.b"),
        "ipv4": ("01.2.3.4", "1.2.3"),
        "ipv6": ("::ffff:1.2.3.4", "::ffff:01.2.3.4"),
        "isbn": ("978-0321751041", "0321751044"),
        "mac": ("0011.2233.4455", "00:11-22:33:44:55"),
        "uri": ("mailto:a@b", "http://a b/"),
    }
    gizmos = Gizmos.install(api, version(spec=fields(**{name: STRING | {"format": name} for name in samples})))

    gizmos.create({name: good for name, (good, _) in samples.items()}).ok()
    causes = gizmos.create({name: bad for name, (_, bad) in samples.items()}).causes

    assert [cause.partition(":")[0] for cause in causes] == [f"spec.{name}" for name in samples]


def test_rules_are_skipped_for_a_value_of_the_wrong_type(api):
    gizmos = with_field(api, INTEGER | {"x-kubernetes-validations": [{"rule": "self > 1"}]})

    assert "some validation rules were not checked" in gizmos.create({"a": "x"}).causes[1]


def test_update_may_keep_a_value_that_is_no_longer_valid(api):
    gizmos = with_field(api, keyed(fields(k=STRING, n=INTEGER), "k"))
    gizmos.create({"a": [{"k": "old", "n": 9}]}).ok()
    gizmos.redefine(version(spec=fields(a=keyed(fields(k=STRING, n=INTEGER | {"maximum": 5}), "k"))))

    assert gizmos.change({"a": [{"k": "new", "n": 1}, {"k": "old", "n": 9}]}).code == 200
    assert gizmos.change({"a": [{"k": "old", "n": 8}]}).code == 422


def test_old_objects_are_read_by_the_new_schema(api):
    gizmos = Gizmos.install(api, version(spec=fields(a=STRING, b=STRING)))
    gizmos.create({"a": "x", "b": "y"}).ok()

    gizmos.redefine(version(spec=fields(a=STRING, c=STRING | {"default": "z"})))

    assert api.get(gizmos.one)["spec"] == api.get(gizmos.path)["items"][0]["spec"] == {"a": "x", "c": "z"}


def test_field_that_becomes_selectable_finds_old_objects(api):
    spec = fields(color=STRING)
    gizmos = Gizmos.install(api, version(spec=spec))
    for color in ("red", "blue"):
        gizmos.create({"color": color}, color).ok()
    assert api.get(gizmos.path, fieldSelector="spec.color=red").code == 400

    gizmos.redefine(version(spec=spec, selectableFields=[{"jsonPath": ".spec.color"}]))

    assert gizmos.names(fieldSelector="spec.color=red") == ["red"]


def test_apply_is_validated_before_its_nulls_are_pruned(api):
    gizmos = with_field(api, STRING)

    assert gizmos.apply("alice", {"a": None}).causes == [
        'spec.a: Invalid value: "null": spec.a in body must be of type string: "null"'
    ]


def test_what_an_apply_brings_below_preserved_fields_is_pruned(api):
    gizmos = Gizmos.install(api, version(spec=fields(known=fields(a=STRING)) | PRESERVED))

    assert gizmos.apply("alice", {"known": {"a": "x", "z": 1}}).ok()["spec"] == {"known": {"a": "x"}}


def test_patch_cannot_change_the_kind(api):
    gizmos = Gizmos.install(api)
    gizmos.create().ok()

    assert api.patch(gizmos.one, {"kind": "Other"}).causes == ['kind: Invalid value: "Other": must be Gizmo']


def test_status_write_changes_nothing_else(api):
    gizmos = Gizmos.install(api, version(subresources={"status": {}}))
    gizmos.create({"size": 1}).ok()

    change = {"metadata": {"labels": {"a": "b"}}, "spec": {"size": 2}, "status": {"phase": "Up"}}
    stored = api.patch(f"{gizmos.one}/status", change).ok()

    assert (stored["spec"], stored["status"]) == ({"size": 1}, {"phase": "Up"})
    assert (stored["metadata"].get("labels"), stored["metadata"]["generation"]) == (None, 1)


def test_scale_needs_a_count_to_read_but_not_to_write(api):
    gizmos = Gizmos.install(api, version(spec=FREE_OBJECT, subresources=SCALE))
    gizmos.create().ok()
    scale = f"{gizmos.one}/scale"

    assert api.get(scale).code == 500
    assert api.patch(scale, {"metadata": {"labels": {"a": "b"}}}).code == 400
    assert api.patch(scale, {"spec": {"replicas": 3}}).ok()["spec"] == {"replicas": 3}
    assert api.get(gizmos.one)["spec"] == {"size": 3}


def test_scale_cannot_write_below_a_null(api):
    gizmos = Gizmos.install(api, version(spec=FREE_OBJECT | {"nullable": True}, subresources=SCALE))
    api.post(gizmos.path, gizmo(api_version=gizmos.api_version) | {"spec": None}).ok()

    assert "because .spec is not a map" in api.patch(f"{gizmos.one}/scale", {"spec": {"replicas": 1}})["message"]


def test_column_shows_only_values_of_its_type(api):
    types = ("string", "integer", "boolean", "date")
    columns = [{"name": name, "type": name, "jsonPath": ".spec.a"} for name in types]
    gizmos = Gizmos.install(api, version(additionalPrinterColumns=columns))
    for name, value in {"a": 1.5, "b": ["x"], "c": "soon"}.items():
        gizmos.create({"a": value}, name).ok()

    assert [row["cells"] for row in api.table(gizmos.path)["rows"]] == [
        ["a", "1.5", 1, None, None],
        ["b", '["x"]', None, None, None],
        ["c", "soon", None, None, "<invalid>"],
    ]


@pytest.mark.parametrize(
    ("method", "below", "code"), [("GET", "/one/status", 404), ("PUT", "", 400), ("DELETE", "/one/scale", 405)]
)
def test_request_that_no_endpoint_takes_gets_a_status(api, method, below, code):
    gizmos = Gizmos.install(api, version(subresources=SCALE))

    assert api.request(method, gizmos.path + below, gizmo())["code"] == code


@pytest.mark.parametrize("subresource", ["", "/status"])
@pytest.mark.parametrize(("default", "writes"), [({"default": {"seen": -1}}, 1), ({}, 0)])
def test_the_first_idle_update_stores_a_default_status(api, subresource, default, writes):
    gizmos = Gizmos.install(api, version(status=fields(seen=INTEGER) | default, subresources={"status": {}}))
    created = gizmos.create().ok()

    first, second = (api.patch(gizmos.one + subresource, {}).ok()["metadata"] for _ in range(2))

    assert (first["resourceVersion"] != created["metadata"]["resourceVersion"]) == bool(writes)
    assert second == first
    assert first["generation"] == 1
