"""Custom resource definitions, and the objects they define."""

import copy

from ._extensions import (
    ANYTHING,
    BOOLEAN,
    CRDS,
    FREE_OBJECT,
    INT_OR_STRING,
    INTEGER,
    NUMBER,
    STRING,
    Custom,
    array,
    condition,
    definition,
    gizmos,
    install,
    keyed,
    mapping,
    obj,
    prepare,
    propose,
    set_of,
    version,
    x,
)

STATUS = {"status": {}}
SCALE = {
    "specReplicasPath": ".spec.replicas",
    "statusReplicasPath": ".status.replicas",
    "labelSelectorPath": ".status.selector",
}
EMBEDDED = {"type": "object"} | x(embedded_resource=True)

# Definitions


def definition_gets_defaults_and_becomes_established(api):
    crd = definition(api)
    api.post(CRDS, crd)
    api.get(Custom(api, crd).await_served().definition)


def definition_names_are_validated(api):
    api.post(CRDS, definition(api) | {"metadata": {"name": f"other.{api.id}.example.com"}})
    api.post(
        CRDS, definition(api, names={"kind": "Giz mo", "singular": "Gizmo", "shortNames": ["G_1"], "categories": ["A"]})
    )
    api.post(CRDS, definition(api, names={"listKind": "Gizmo"}))
    api.post(CRDS, definition(api, group=api.id) | {"metadata": {"name": f"gizmos.{api.id}"}})


def definition_needs_its_required_fields(api):
    api.post(CRDS, {"metadata": {"name": f"gizmos.{api.id}.example.com"}, "spec": {}})
    api.post(CRDS, definition(api, scope="Global"))
    api.post(CRDS, definition(api, {"name": "v1", "served": True, "storage": True}))
    api.post(CRDS, definition(api, preserveUnknownFields=True))


def definition_needs_one_storage_version_and_unique_names(api):
    api.post(CRDS, definition(api, version(storage=False)))
    api.post(CRDS, definition(api, version(), version("v2", storage=True)))
    api.post(CRDS, definition(api, version(), version(storage=False)))
    api.post(CRDS, definition(api, version("V1.0", storage=True)))


def definition_in_a_protected_group_needs_approval(api):
    crd = definition(api, group=f"{api.id}.k8s.io")
    for annotations in (
        {},
        {"api-approved.kubernetes.io": "yes"},
        {"api-approved.kubernetes.io": "unapproved, a test"},
    ):
        api.post(
            CRDS, crd | {"metadata": {"name": f"gizmos.{api.id}.k8s.io", "annotations": annotations}}, dryRun="All"
        )


def definition_columns_and_scale_paths_are_validated(api):
    columns = [
        {"name": "A", "type": "text", "jsonPath": "spec.a"},
        {"name": "", "type": "string", "format": "x", "jsonPath": ""},
    ]
    api.post(CRDS, definition(api, version(additionalPrinterColumns=columns)))
    scale = {"specReplicasPath": ".status.n", "statusReplicasPath": "", "labelSelectorPath": ".metadata.x"}
    api.post(CRDS, definition(api, version(subresources={"scale": scale})))


def definition_with_a_taken_kind_is_not_accepted(api):
    gizmos(api)
    second = Custom(api, definition(api, names={"plural": "others", "singular": "other", "listKind": "OtherList"}))
    prepare(api, CRDS, second.crd)
    api.until(lambda: condition(api, second.definition, "Established"))
    with api.unrecorded():
        status = api.get(second.definition)["status"]
    api.note("status", status)
    api.get(second.path)


def definition_scope_and_kind_are_immutable(api):
    custom = gizmos(api)
    api.patch(custom.definition, {"spec": {"scope": "Cluster"}})
    api.patch(custom.definition, {"spec": {"names": {"kind": "Other"}}})
    api.patch(custom.definition, {"spec": {"group": f"other.{custom.group}"}})


def definitions_as_a_table(api):
    api.table(gizmos(api).definition, includeObject="None")


def discovery_lists_names_verbs_and_subresources(api):
    names = {"shortNames": [f"g{api.id}"], "categories": [f"c{api.id}"]}
    root = f"/apis/{install(api, version(subresources=STATUS | {'scale': SCALE}), names=names).group}"
    api.until(lambda: api.get(root).code == api.get(f"{root}/v1").code == 200)
    api.get(root)
    api.get(f"{root}/v1")


def discovery_orders_versions_by_priority(api):
    names = ["v1alpha1", "foo1", "v1", "v10beta3", "v2", "v2beta1", "v11alpha2"]
    root = f"/apis/{install(api, *map(version, names), version('v3', served=False)).group}"
    api.until(lambda: (reply := api.get(root)).code == 200 and len(reply["versions"]) == len(names))
    api.get(root)


def aggregated_discovery_holds_the_group(api):
    custom = install(api, version(subresources=STATUS), scope="Cluster")
    accept = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}

    def groups():
        return [
            group for group in api.get("/apis", headers=accept)["items"] if group["metadata"]["name"] == custom.group
        ]

    api.until(lambda: any(group["versions"][0].get("resources") for group in groups()), 60)
    with api.unrecorded():
        found = groups()
    api.note("group", found)


# Structural schemas


def schema_needs_types_everywhere(api):
    propose(api, obj(a={}), obj(a={"type": "array"}), obj(a=array({})), obj(a=mapping({})), obj(a={"type": "text"}))
    api.post(CRDS, definition(api, version(root=STRING)))


def schema_refuses_unsupported_keywords(api):
    propose(
        api,
        obj(a={"$ref": "#/definitions/a"}),
        obj(a=array(STRING, uniqueItems=True)),
        obj(a=STRING) | {"additionalProperties": STRING},
        obj(a=STRING) | {"patternProperties": {"^x": STRING}},
        obj(a=STRING | {"pattern": "(?=x)"}),
    )


def schema_junctors_may_hold_only_value_checks(api):
    propose(
        api,
        obj(a=STRING | {"anyOf": [STRING]}),
        obj(a=STRING | {"allOf": [{"default": "x", "description": "y", "nullable": True}]}),
    )
    api.post(CRDS, definition(api, version(root=obj(spec=STRING) | {"oneOf": [{"properties": {"b": {"minimum": 1}}}]})))


def schema_may_restrict_only_the_name_in_metadata(api):
    api.post(CRDS, definition(api, version(root=obj(metadata=obj(labels=mapping(STRING))))))
    custom = gizmos(api, root=obj(metadata=obj(name=STRING | {"pattern": "^a", "maxLength": 4})))
    for name in ("abc", "bc", "abcde"):
        custom.create(name=name)


def schema_list_and_map_types_are_validated(api):
    as_map = x(list_type="map", list_map_keys=["name"])
    propose(
        api,
        obj(a=array(STRING) | x(list_type="bag"), b=STRING | x(list_type="set"), c=STRING | x(map_type="atomic")),
        obj(a=array(obj(name=STRING)) | x(list_type="map")),
        obj(a=array(obj(name=STRING)) | as_map),
        obj(a=array(obj(other=STRING)) | as_map),
        obj(a=set_of(obj(name=STRING))),
    )


def schema_defaults_must_be_valid_and_pruned(api):
    propose(
        api,
        obj(a=INTEGER | {"default": "x"}),
        obj(a=INTEGER | {"minimum": 5, "default": 1}),
        obj(a=obj(b=STRING) | {"default": {"unknown": 1}}),
    )


# Objects


def object_is_created_read_listed_and_deleted(api):
    custom = gizmos(api)
    custom.create({"size": 1})
    api.get(custom.one)
    api.get(custom.path)
    api.delete(custom.one)
    api.get(custom.one)


def object_may_be_cluster_scoped(api):
    custom = install(api, scope="Cluster")
    custom.create({"size": 1}, metadata={"namespace": api.ns})
    api.get(f"/apis/{custom.group}/v1/namespaces/{{ns}}/gizmos/one")
    api.delete(custom.path)


def object_needs_its_kind_version_and_a_valid_name(api):
    custom = gizmos(api)
    api.post(custom.path, {"metadata": {"name": "one"}})
    custom.create(kind="Other")
    custom.create(apiVersion=f"{custom.group}/v2")
    custom.create(name="Not_A_Name")
    custom.create(metadata={"labels": {"a": 1}})


def object_update_needs_a_resource_version(api):
    custom = gizmos(api)
    first = custom.create({"size": 1})
    api.put(custom.one, custom.body({"size": 2}))
    api.put(custom.one, first.body | {"spec": {"size": 2}})
    api.put(custom.one, first.body | {"spec": {"size": 3}})
    api.put(f"{custom.path}/absent", custom.body({}, "absent"))


def object_changes_are_watched(api):
    custom = gizmos(api)
    start = custom.create({"size": 1}).version
    api.watch(custom.path, 2, lambda: (custom.change({"size": 2}), api.delete(custom.one)), resourceVersion=start)


def strategic_patch_is_refused_and_json_patch_works(api):
    custom = gizmos(api, obj(items=array(STRING)))
    custom.create({"items": ["a"]})
    api.patch(custom.one, {"spec": {"items": ["b"]}}, "strategic")
    api.patch(custom.one, [{"op": "add", "path": "/spec/items/-", "value": "b"}], "json")
    api.patch(custom.one, [{"op": "add", "path": "/spec/items/-", "value": 1}], "json")


def unknown_fields_are_pruned_at_every_depth(api):
    custom = gizmos(
        api, obj(a=STRING, items=array(obj(b=STRING)), named=mapping(obj(c=STRING)), bare={"type": "object"})
    )
    spec = {"a": "x", "z": 1, "items": [{"b": "x", "z": 1}], "named": {"k": {"c": "x", "z": 1}}, "bare": {"z": 1}}
    custom.create(spec, metadata={"z": 1}, extra=True)


def unknown_fields_follow_field_validation(api):
    custom = gizmos(api, obj(a=STRING))
    for level in ("Strict", "Warn", "Ignore"):
        api.post(custom.path, custom.body({"a": "x", "b": 1}, level.lower()), fieldValidation=level)
    api.patch(f"{custom.path}/warn", {"spec": {"c": 1}})


def preserved_fields_are_pruned_again_below_a_declared_property(api):
    custom = gizmos(api, obj(free=obj(known=obj(a=STRING)) | ANYTHING, any=ANYTHING))
    custom.attempt(
        {"free": {"z": {"deep": [1, None]}, "known": {"a": "x", "z": 1}}, "any": [1, {"a": 2}]}, {"free": 1, "any": "x"}
    )


def embedded_resources_need_kind_and_valid_metadata(api):
    gizmos(api, obj(inner=EMBEDDED | ANYTHING)).attempt(
        {"inner": {"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "a", "z": 1}, "data": 1}},
        {"inner": {"data": 1}},
        {"inner": {"apiVersion": "a/b/c", "kind": "no kind", "metadata": {"name": "a/b", "labels": {"bad key": "x"}}}},
    )


def int_or_string_takes_nothing_else(api):
    custom = gizmos(
        api, obj(port=INT_OR_STRING | {"anyOf": [INTEGER, STRING], "pattern": "^[0-9]+%$"}, plain=INT_OR_STRING)
    )
    custom.attempt({"port": 80, "plain": "x"}, {"port": "80%"}, {"port": "http"}, {"plain": 1.5}, {"plain": True})


def null_is_kept_defaulted_or_dropped(api):
    null, default = {"nullable": True}, {"default": "d"}
    custom = gizmos(
        api,
        obj(
            kept=STRING | null,
            both=STRING | null | default,
            filled=STRING | default,
            dropped=STRING,
            items=array(STRING),
        ),
    )
    custom.attempt({"kept": None, "both": None, "filled": None, "dropped": None}, {}, {"items": ["a", None]})


def defaults_apply_inside_what_is_present(api):
    item = obj(size=INTEGER | {"default": 1})
    custom = gizmos(api, obj(plain=item, seeded=item | {"default": {}}, items=array(item), named=mapping(item)))
    custom.attempt(None, {}, {"plain": {}, "items": [{}, {"size": 0}], "named": {"k": {}}})


def default_comes_back_when_the_field_is_removed(api):
    custom = gizmos(api, obj(size=INTEGER | {"default": 1}) | {"required": ["size"]})
    custom.create({})
    custom.change({"size": 5}, {"size": None}, {"size": None})


def new_default_shows_on_reading_old_objects(api):
    custom = gizmos(api, obj(a=STRING))
    custom.create({"a": "x"})
    custom.redefine(version(spec=obj(a=STRING, b=STRING | {"default": "new"})), probe={})
    api.get(custom.one)


def removed_property_disappears_from_old_objects(api):
    custom = gizmos(api, obj(a=STRING, b=STRING))
    custom.create({"a": "x", "b": "y"})
    custom.redefine(version(spec=obj(a=STRING)), probe={"b": "y"})
    api.get(custom.one)
    custom.change({"a": "z"})


# Keywords


def keyword_type(api):
    gizmos(api, obj(s=STRING, i=INTEGER, n=NUMBER, b=BOOLEAN, a=array(STRING), o=obj(k=STRING))).attempt(
        {"s": "", "i": 2.0, "n": 1, "b": False, "a": [], "o": {}},
        {"s": 1, "i": "1", "n": True, "b": "true", "a": {}, "o": []},
        {"i": 1.5},
        "text",
    )


def keyword_required_and_enum(api):
    spec = obj(
        mode=STRING | {"enum": ["On", "Off"]},
        level=INTEGER | {"enum": [1, 2]},
        inner=obj(a=STRING) | {"required": ["a"]},
    )
    gizmos(api, spec | {"required": ["mode"]}).attempt(
        {"mode": "On", "level": 2}, {"inner": {}}, {"mode": "on", "level": 3}, {"mode": None}
    )


def keyword_minimum_maximum_and_multiple(api):
    bounds = {"minimum": 1, "maximum": 10}
    exclusive = {"exclusiveMinimum": True, "exclusiveMaximum": True}
    custom = gizmos(
        api, obj(closed=INTEGER | bounds, open=NUMBER | bounds | exclusive, step=INTEGER | {"multipleOf": 5})
    )
    custom.attempt(
        {"closed": 10, "open": 1.5, "step": 15}, {"closed": 0, "open": 1, "step": 7}, {"closed": 11, "open": 10}
    )


def keyword_length_and_pattern(api):
    custom = gizmos(
        api,
        obj(
            short=STRING | {"minLength": 2, "maxLength": 3},
            loose=STRING | {"pattern": "b+"},
            whole=STRING | {"pattern": r"^\d+$"},
        ),
    )
    custom.attempt(
        {"short": "äöü", "loose": "abc", "whole": "12"},
        {"short": "a", "loose": "ac"},
        {"short": "abcd"},
        {"whole": "12\n"},
    )


def keyword_item_and_property_counts(api):
    custom = gizmos(
        api, obj(items=array(INTEGER, minItems=1, maxItems=2), named=mapping(INTEGER, minProperties=1, maxProperties=2))
    )
    custom.attempt(
        {"items": [], "named": {}},
        {"items": [1, 2, 3], "named": {"a": 1, "b": 2, "c": 3}},
        {"items": [1, "x"], "named": {"a": "x"}},
    )


def keyword_one_of(api):
    custom = gizmos(api, obj(a=STRING, b=STRING) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]})
    custom.attempt({"a": "x"}, {}, {"a": "x", "b": "y"})


def keyword_any_of_all_of_and_not(api):
    spec = obj(
        some=INTEGER | {"anyOf": [{"maximum": 1}, {"minimum": 9}]},
        every=STRING | {"allOf": [{"minLength": 2}, {"pattern": "^a"}]},
        never=STRING | {"not": {"enum": ["root"]}},
    )
    gizmos(api, spec).attempt({"some": 9, "every": "ab", "never": "x"}, {"some": 5}, {"every": "bb"}, {"never": "root"})


def _formats(api, samples):
    """Send every format's good sample in one object, then all the bad ones in another."""
    custom = gizmos(api, obj(**{name: STRING | {"format": name} for name in samples}))
    custom.attempt(*({name: pair[index] for name, pair in samples.items()} for index in (0, 1)))


def formats_of_time(api):
    _formats(
        api,
        {
            "date": ("2020-02-29", "2021-02-29"),
            "date-time": ("2020-01-02T03:04:05.6+01:00", "2020-01-02 03:04"),
            "duration": ("1h30m", "soon"),
        },
    )


def formats_of_addresses(api):
    _formats(
        api,
        {
            "ipv4": ("192.0.2.1", "192.0.2.256"),
            "ipv6": ("2001:db8::1", "192.0.2.1"),
            "cidr": ("192.0.2.0/24", "192.0.2.0"),
            "mac": ("00:11:22:33:44:55", "00:11"),
            "hostname": ("a.example.com", "-a_b"),
            "uri": ("https://example.com/a", "no uri"),
            "email": ("a@example.com", "a.example.com"),
        },
    )


def formats_of_identifiers_and_unchecked_formats(api):
    _formats(
        api,
        {
            "uuid": ("123e4567-e89b-42d3-a456-426614174000", "123"),
            "byte": ("aGk=", "***"),
            "k8s-short-name": ("a-b", "a.b"),
            "k8s-long-name": ("a.b", "A_b"),
            "password": ("x", ""),
            "made-up": ("x", "y"),
        },
    )


def formats_of_numbers(api):
    custom = gizmos(api, obj(small=INTEGER | {"format": "int32"}, large=INTEGER | {"format": "int64"}))
    custom.attempt({"small": 2**31 - 1, "large": 2**63 - 1}, {"small": 2**31}, {"large": 2**63})


def lists_of_type_set_and_map_refuse_duplicates(api):
    ports = keyed(obj(port=INTEGER, protocol=STRING | {"default": "TCP"}), "port", "protocol")
    gizmos(api, obj(tags=set_of(STRING), ports=ports, plain=array(STRING))).attempt(
        {"tags": ["b", "a"], "ports": [{"port": 1}, {"port": 1, "protocol": "UDP"}], "plain": ["a", "a"]},
        {"tags": ["a", "b", "a"]},
        {"ports": [{"port": 1}, {"port": 1, "protocol": "TCP"}]},
        {"ports": [{"protocol": "UDP"}]},
    )


def ratcheting_spares_unchanged_values(api):
    custom = gizmos(api, obj(name=STRING, size=INTEGER))
    custom.create({"name": "too-long", "size": 1})
    custom.redefine(version(spec=obj(name=STRING | {"maxLength": 3}, size=INTEGER)), probe={"name": "too-long"})
    custom.change({"size": 2}, {"name": "also-long"}, {"name": "ok"}, {"name": "too-long"})


def ratcheting_follows_list_items_only_by_key(api):
    def spec(size):
        return obj(keyed=keyed(obj(name=STRING, size=size), "name"), plain=array(obj(name=STRING, size=size)))

    old, new = {"name": "old", "size": 9}, {"name": "new", "size": 1}
    custom = gizmos(api, spec(INTEGER))
    custom.create({"keyed": [old], "plain": [old]})
    custom.redefine(version(spec=spec(INTEGER | {"maximum": 5})), probe={"plain": [old]})
    custom.change({"keyed": [new, old]}, {"plain": [old, new]})


# Subresources, tables and selectors


def status_is_written_only_through_its_subresource(api):
    custom = gizmos(api, status=FREE_OBJECT, subresources=STATUS)
    created = custom.create({"size": 1}, status={"phase": "Early"})
    metadata = created["metadata"] | {"labels": {"a": "b"}}
    api.put(
        f"{custom.one}/status", created.body | {"metadata": metadata, "spec": {"size": 2}, "status": {"phase": "Up"}}
    )
    api.patch(custom.one, {"spec": {"size": 3}, "status": {"phase": "Down"}})
    api.get(f"{custom.one}/status")


def status_is_validated_and_defaulted(api):
    custom = gizmos(
        api, status=obj(phase=STRING | {"enum": ["New", "Up"], "default": "New"}) | {"default": {}}, subresources=STATUS
    )
    custom.create({})
    api.patch(f"{custom.one}/status", {"status": {"phase": "Odd"}})
    api.patch(f"{custom.one}/status", {"status": {"phase": "Up", "unknown": 1}})


def generation_counts_status_when_it_is_no_subresource(api):
    custom = gizmos(api, status=FREE_OBJECT)
    custom.create({"size": 1}, status={"phase": "New"})
    for patch in (
        {"metadata": {"labels": {"a": "b"}}},
        {"status": {"phase": "Up"}},
        {"spec": {"size": 1}},
        {"spec": {"size": 2}},
    ):
        api.patch(custom.one, patch)
    api.get(f"{custom.one}/status")


def scale_reads_and_writes_the_named_paths(api):
    custom = gizmos(api, obj(replicas=INTEGER), status=FREE_OBJECT, subresources=STATUS | {"scale": SCALE})
    custom.create({"replicas": 2})
    api.patch(f"{custom.one}/status", {"status": {"replicas": 1, "selector": "app=web"}})
    scale = api.get(f"{custom.one}/scale")
    api.put(f"{custom.one}/scale", scale.body | {"spec": {"replicas": 4}}, fieldManager="scaler")
    api.get(custom.one)


def scale_refuses_missing_negative_and_excessive_replicas(api):
    custom = gizmos(api, obj(replicas=INTEGER | {"maximum": 5}), status=FREE_OBJECT, subresources={"scale": SCALE})
    custom.create({})
    api.get(f"{custom.one}/scale")
    for replicas in (-1, 9, 3):
        api.patch(f"{custom.one}/scale", {"spec": {"replicas": replicas}})


def table_shows_name_and_age_by_default(api):
    custom = gizmos(api)
    custom.create({})
    api.table(custom.path)


def table_shows_printer_columns(api):
    columns = [
        {"name": "Size", "type": "integer", "jsonPath": ".spec.size"},
        {"name": "Ratio", "type": "number", "format": "double", "jsonPath": ".spec.ratio", "priority": 1},
        {"name": "On", "type": "boolean", "jsonPath": ".spec.on"},
        {"name": "Tags", "type": "string", "jsonPath": ".spec.tags"},
        {"name": "Ready", "type": "string", "jsonPath": '.spec.conditions[?(@.type=="Ready")].status'},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    ]
    conditions = [{"type": "Other", "status": "False"}, {"type": "Ready", "status": "True"}]
    custom = gizmos(api, additionalPrinterColumns=columns)
    custom.attempt({"size": 1, "ratio": 0.5, "on": True, "tags": ["a", "b"], "conditions": conditions}, {"size": "x"})
    api.table(custom.path, includeObject="None")


def selectable_fields_filter_lists(api):
    fields = [{"jsonPath": f".spec.{name}"} for name in ("color", "size", "on")]
    custom = gizmos(api, obj(color=STRING, size=INTEGER, on=BOOLEAN, other=STRING), selectableFields=fields)
    custom.attempt({"color": "red", "size": 1, "on": True}, {"color": "blue", "size": 1}, {})
    for selector in (
        "spec.color=red",
        "spec.size=1,spec.on!=true",
        "spec.color=",
        "metadata.name=try-2",
        "spec.other=x",
    ):
        api.get(custom.path, fieldSelector=selector)


def selectable_fields_are_validated(api):
    for paths in ([".spec.absent"], [".spec.items"], [".metadata.name"], [".spec.a", ".spec.a"]):
        fields = [{"jsonPath": path} for path in paths]
        api.post(CRDS, definition(api, version(spec=obj(a=STRING, items=array(STRING)), selectableFields=fields)))


# Versions


def versions_share_objects_without_conversion(api):
    custom = install(api, version(), version("v2"), version("v3", served=False))
    custom.at("v2").create({"size": 1})
    custom.change({"other": 2})
    api.get(custom.at("v2").path)
    api.get(custom.at("v3").one)


def versions_prune_and_default_by_their_own_schemas(api):
    stored, other = obj(a=STRING, old=STRING | {"default": "1"}), obj(a=STRING, new=STRING | {"default": "2"})
    custom = install(api, version(spec=stored), version("v2", other))
    custom.at("v2").create({"a": "x", "new": "mine"})
    api.get(custom.one)
    api.get(custom.at("v2").one)


def deprecated_versions_warn(api):
    custom = install(
        api,
        version(),
        version("v1beta1", deprecated=True),
        version("v1alpha1", deprecated=True, deprecationWarning="move on"),
    )
    custom.at("v1beta1").create({})
    api.get(custom.at("v1alpha1").one)
    api.get(custom.one)


def stored_versions_must_be_cleared_before_a_version_goes(api):
    custom = install(api, version(), version("v2"))
    api.patch(custom.definition, {"spec": {"versions": [version(storage=False), version("v2", storage=True)]}})
    only_new = {"spec": {"versions": [version("v2", storage=True)]}}
    api.patch(custom.definition, only_new)
    api.patch(f"{custom.definition}/status", {"status": {"storedVersions": ["v2"]}})
    api.patch(custom.definition, only_new)


# Server-side apply


def apply_treats_plain_lists_and_atomic_maps_as_one_value(api):
    custom = gizmos(api, obj(items=array(STRING), named=mapping(STRING) | x(map_type="atomic")))
    custom.apply("alice", {"items": ["a"], "named": {"a": "1"}})
    custom.apply("bob", {"items": ["b"], "named": {"b": "1"}})
    custom.apply("bob", {"items": ["a"], "named": {"b": "1"}}, force=True)


def apply_merges_sets_and_granular_maps(api):
    custom = gizmos(api, obj(tags=set_of(STRING), named=mapping(STRING)))
    custom.apply("alice", {"tags": ["b", "a"], "named": {"a": "1"}})
    custom.apply("bob", {"tags": ["c", "a"], "named": {"b": "1"}})
    custom.apply("alice", {})


def apply_merges_lists_by_keys_with_defaults(api):
    custom = gizmos(
        api, obj(ports=keyed(obj(port=INTEGER, protocol=STRING | {"default": "TCP"}, name=STRING), "port", "protocol"))
    )
    custom.apply("alice", {"ports": [{"port": 53, "name": "a"}]})
    custom.apply("bob", {"ports": [{"port": 53, "protocol": "UDP"}]})
    custom.apply("bob", {"ports": [{"port": 53, "protocol": "TCP", "name": "b"}]})
    custom.apply("alice", {"ports": []})


def apply_without_a_schema_merges_maps_but_not_lists(api):
    custom = gizmos(api)
    custom.apply("alice", {"deep": {"a": 1}, "items": [{"name": "a"}]})
    custom.apply("bob", {"deep": {"b": {"c": 2}}})
    custom.apply("bob", {"items": [{"name": "b"}]})
    custom.apply("alice")


def apply_refuses_what_does_not_fit_the_schema(api):
    custom = gizmos(api, obj(size=INTEGER, tags=set_of(STRING), items=keyed(obj(name=STRING), "name")))
    for spec in ({"unknown": 1}, {"size": "x"}, {"tags": ["a", "a"]}, {"items": [{}]}):
        custom.apply("alice", spec)


def apply_keeps_status_apart(api):
    custom = gizmos(api, obj(size=INTEGER), status=obj(phase=STRING), subresources=STATUS)
    api.apply(custom.one, custom.body({"size": 1}, status={"phase": "Early"}), "alice")
    api.apply(f"{custom.one}/status", custom.body({"size": 2}, status={"phase": "Up"}), "alice")
    api.apply(f"{custom.one}/status", custom.body(status={"phase": "Down"}), "bob")


def apply_finds_conflicts_across_versions(api):
    custom = install(api, version(spec=obj(a=STRING, b=STRING)), version("v2", obj(a=STRING, b=STRING)))
    custom.apply("alice", {"a": "1"})
    custom.at("v2").apply("bob", {"a": "2"})
    custom.at("v2").apply("bob", {"b": "2"})


# Deletion


def deleting_a_definition_removes_its_objects(api):
    custom = gizmos(api)
    custom.create({})
    api.delete(custom.definition)
    api.until(lambda: api.get(custom.definition).code == api.get(custom.path).code == 404, 60)
    api.get(custom.definition)
    api.get(gizmos(api).path)


def deleting_a_definition_waits_for_finalizers_of_objects(api):
    custom = gizmos(api)
    custom.create({}, metadata={"finalizers": ["example.com/hold"]})
    api.delete(custom.definition)
    api.until(lambda: "deletionTimestamp" in api.get(custom.one)["metadata"], 60)
    api.until(lambda: api.post(custom.path, custom.body(name="late"), dryRun="All").code != 201)
    api.get(custom.one)
    custom.create({}, "late")
    api.patch(custom.one, {"metadata": {"finalizers": None}})
    api.until(lambda: api.get(custom.definition).code == 404, 60)
    api.get(custom.definition)


# Random histories

MANAGERS = ["alice", "bob", "carol"]
_PAIR = obj(a=INTEGER, b=INTEGER)
EVERY_SHAPE = obj(
    size=INTEGER,
    mode=STRING | {"default": "auto"},
    note=STRING | {"nullable": True},
    plain=array(STRING),
    tags=set_of(STRING),
    members=keyed(obj(name=STRING, role=STRING, tags=set_of(INTEGER), limits=mapping(INTEGER)), "name"),
    ports=keyed(obj(port=INTEGER, protocol=STRING | {"default": "TCP"}, name=STRING), "port", "protocol"),
    granular=mapping(STRING),
    atomic=mapping(STRING) | x(map_type="atomic"),
    pair=_PAIR,
    sealed=_PAIR | x(map_type="atomic"),
    pairs=mapping(_PAIR),
    free=FREE_OBJECT,
)
CONDITIONS = obj(conditions=keyed(obj(type=STRING, status=STRING), "type"))


def _few(rng, choices):
    return rng.sample(choices, rng.choice([0, 1, 1, 2, 2, 2]))


def _field(rng, name):
    def pair():
        return {key: rng.choice([1, 2]) for key in _few(rng, "ab")}

    def member(key):
        optional = {"role": rng.choice("xy"), "tags": _few(rng, [1, 2, 3]), "limits": pair()}
        return {"name": key, **dict(_few(rng, list(optional.items())))}

    ports = [{"port": 53, **rng.choice([{}, {"protocol": "TCP"}])}, {"port": 53, "protocol": "UDP"}, {"port": 80}]
    return {
        "size": lambda: rng.choice([1, 2]),
        "mode": lambda: rng.choice(["auto", "manual"]),
        "note": lambda: rng.choice(["x", "y", None]),
        "plain": lambda: _few(rng, "abc"),
        "tags": lambda: _few(rng, "abcd"),
        "members": lambda: [member(key) for key in _few(rng, "abc")],
        "ports": lambda: [port | rng.choice([{}, {"name": "x"}, {"name": "y"}]) for port in _few(rng, ports)],
        "granular": lambda: {key: rng.choice("12") for key in _few(rng, "abc")},
        "atomic": lambda: {key: rng.choice("12") for key in _few(rng, "abc")},
        "pair": pair,
        "sealed": pair,
        "pairs": lambda: {key: pair() for key in _few(rng, "klm")},
        "free": lambda: {key: rng.choice([1, "x", [1], [1, 2], pair(), pair()]) for key in _few(rng, "klm")},
    }[name]()


def _history(rng):
    contested = rng.sample(sorted(EVERY_SHAPE["properties"]), 4)
    steps = []
    for number in range(rng.randint(5, 9)):
        action = (
            rng.choice(["apply"] * 4 + ["force"] * 3 + ["merge", "put", "release", "status"]) if number else "apply"
        )
        fields = {"spec": {name: _field(rng, name) for name in contested if rng.random() < 0.7}}
        if action == "status":
            fields["status"] = {"conditions": [{"type": kind, "status": rng.choice("TF")} for kind in _few(rng, "ABC")]}
        steps.append((action, rng.choice(MANAGERS), {} if action == "release" else fields))

    def scenario(api):
        custom = gizmos(api, EVERY_SHAPE, status=CONDITIONS, subresources=STATUS)
        for action, manager, fields in copy.deepcopy(steps):
            if action == "merge":
                api.patch(custom.one, fields, fieldManager=manager)
            elif action == "put":
                with api.unrecorded():
                    current = api.get(custom.one).body
                api.put(custom.one, current | fields, fieldManager=manager)
            else:
                path = f"{custom.one}/status" if action == "status" else custom.one
                api.apply(path, custom.body(**fields), manager, force=action in ("force", "status"))

    return scenario


def generated(rng):
    for number in range(60):
        yield f"apply-history-{number}", _history(rng)
