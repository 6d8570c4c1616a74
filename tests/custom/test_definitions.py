import pytest

from support.definitions import (
    DEFINITIONS,
    EMBEDDED,
    INTEGER,
    PRESERVED,
    STRING,
    Gizmos,
    array,
    conditions_of,
    definition,
    fields,
    keyed,
    version,
)

SPEC = "spec.validation.openAPIV3Schema.properties[spec]"


def test_new_definition_is_served_and_described_when_its_create_returns(api):
    gizmos = Gizmos.install(api, version(spec=fields(size=INTEGER)), names={"shortNames": ["gz"]})

    assert gizmos.create({"size": 1}).code == 201
    assert conditions_of(api.get(gizmos.definition).ok())["Established"] == ("True", "InitialNamesAccepted")
    assert api.get(f"/apis/{gizmos.api_version}")["resources"][0]["shortNames"] == ["gz"]
    schemas = api.get(f"/openapi/v3/apis/{gizmos.api_version}")["components"]["schemas"]
    assert schemas[f"com.example.{api.ns}.v1.Gizmo"]["properties"]["spec"] == fields(size=INTEGER)


def test_dry_run_serves_nothing(api):
    gizmos = Gizmos(api)

    api.post(DEFINITIONS, definition(group=gizmos.group), dryRun="All").ok()

    assert api.get(gizmos.path).code == 404


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        ({}, ".type: Required value: must not be empty for specified object fields"),
        ({"type": "array"}, ".items: Required value: must be specified"),
        (STRING | {"$ref": "#/a"}, ".$ref: Forbidden: $ref is not supported"),
        (STRING | {"pattern": "(?=a)"}, "invalid or unsupported Perl syntax: `(?=`"),
        (STRING | {"anyOf": [STRING]}, ".anyOf[0].type: Forbidden: must be empty to be structural"),
        (array([STRING]), ".items: Forbidden: items must be a schema object and not an array"),
        (EMBEDDED, ".properties: Required value: must not be empty if x-kubernetes-embedded-resource is true"),
        (keyed(fields(a=STRING), "b"), "entries must all be names of item properties"),
        (INTEGER | {"minimum": 2, "default": 1}, ".default: Invalid value: 1:  in body should be greater than"),
        (fields(a=STRING) | {"default": {"b": 1}}, "must not have unknown fields"),
        (EMBEDDED | fields(metadata=fields(name=STRING | {"default": "a/b"})), "must result in valid metadata"),
        (STRING | {"x-kubernetes-validations": [{"rule": "self.a"}]}, "compilation failed"),
    ],
)
def test_unsound_schema_is_refused(api, schema, fault):
    (cause,) = api.post(DEFINITIONS, definition(version(spec=schema))).causes

    assert cause.startswith(SPEC)
    assert fault in cause


def test_fault_is_placed_in_its_version_only_if_versions_differ(api):
    alike = api.post(DEFINITIONS, definition(version(spec={}), version("v2", spec={})))
    unlike = api.post(DEFINITIONS, definition(version(), version("v2", spec={})))

    assert [cause.partition(".openAPIV3Schema")[0] for cause in alike.causes + unlike.causes] == [
        "spec.validation",
        "spec.versions[1].schema",
    ]


def test_definition_gets_a_taken_name_once_that_is_free(bare, own_api):
    first = Gizmos.install(own_api)
    rival = definition(group=first.group, names={"plural": "others", "singular": "other", "listKind": "Others"})
    path = f"/apis/{first.api_version}/others"
    waiting = bare.create(rival)["metadata"]["name"]
    assert conditions_of(bare.get("crd", waiting))["NamesAccepted"] == ("False", "KindConflict")
    assert own_api.get(path).code == 404

    own_api.delete(first.definition).ok()
    bare.settle()

    assert conditions_of(bare.get("crd", waiting))["Established"][0] == "True"
    assert own_api.get(path).code == 200


def test_deletion_waits_for_objects_and_leaves_their_watch_open(bare, own_api):
    gizmos = Gizmos.install(own_api)
    gizmos.create(name="free").ok()
    start = gizmos.create(finalizers=["example.com/hold"]).ok()["metadata"]["resourceVersion"]

    with own_api.watch(gizmos.path, resourceVersion=start) as events:
        own_api.delete(gizmos.definition).ok()
        bare.settle()
        assert conditions_of(own_api.get(gizmos.definition).ok())["Terminating"][0] == "True"
        assert gizmos.create(name="late").code == 403
        own_api.patch(gizmos.one, {"metadata": {"finalizers": None}}).ok()
        seen = [(event["type"], event["object"]["metadata"]["name"]) for event in events]

    assert seen == [("DELETED", "free"), ("MODIFIED", "one"), ("DELETED", "one")]
    assert own_api.get(gizmos.definition).code == 404
    assert Gizmos.install(own_api).names() == []


def test_definition_cannot_take_over_a_built_in_resource(bare):
    crd = definition(group="networking.k8s.io", names={"plural": "ingressclasses", "kind": "IngressClass"})
    crd["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved"}
    kept = {"apiVersion": "networking.k8s.io/v1", "kind": "IngressClass", "metadata": {"name": "kept"}}
    kept = bare.create(kept | {"spec": {"controller": "example.com/ingress"}})

    bare.delete("crd", bare.create(crd)["metadata"]["name"])
    bare.settle()

    assert bare.list("crd") == []
    assert bare.get("ingressclasses", "kept") == kept


def test_stored_definition_stands_in_for_a_kind_that_is_always_served(bare, own_api):
    group = "mutations.gatekeeper.sh"
    crd = definition(group=group, names={"plural": "assign", "kind": "Assign"}, scope="Cluster")

    def codes():
        return [own_api.get(f"/apis/{group}/{served}/assign").code for served in ("v1", "v1beta1")]

    name = bare.create(crd)["metadata"]["name"]
    assert codes() == [200, 404]
    bare.delete("crd", name)
    bare.settle()

    assert codes() == [200, 200]


def test_placeholder_bundle_is_taken_only_until_the_definition_works(api):
    config = {"service": {"namespace": "ops", "name": "converter"}}
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": config}
    placeholder = {"strategy": "Webhook", "webhook": webhook | {"clientConfig": config | {"caBundle": "Cg=="}}}
    gizmos = Gizmos.install(api, conversion=placeholder)
    api.patch(gizmos.definition, [{"op": "remove", "path": "/spec/conversion/webhook/clientConfig/caBundle"}], "json")

    (cause,) = api.patch(gizmos.definition, {"spec": {"conversion": placeholder}}).causes

    assert cause.endswith("unable to load root certificates: unable to parse bytes as PEM block")


def test_v2_document_says_nothing_of_what_it_cannot_express(api):
    spec = fields(maybe=STRING | {"nullable": True}, free=fields(a=STRING) | PRESERVED) | {"required": ["maybe"]}
    Gizmos.install(api, version(spec=spec))

    published = api.get("/openapi/v2")["definitions"][f"com.example.{api.ns}.v1.Gizmo"]

    assert published["properties"]["spec"] == fields(maybe={}, free=PRESERVED)
