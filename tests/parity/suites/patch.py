"""JSON patch, JSON merge patch and strategic merge patch."""

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENT,
    DEPLOYMENTS,
    SERVICE,
    SERVICES,
    blur,
    config_map,
    container,
    deployment,
    given,
    in_pod,
    ok,
    owner,
    service,
)

MAIN = "/spec/template/spec/containers/0"


def _op(op, path, **rest):
    return {"op": op, "path": path, **rest}


def _patch_data(api, style, *patches, **options):
    given(api, CONFIG_MAPS, config_map(data={"a": "1", "b": "2"}, labels={"example.com/x": "1"}))
    for patch in patches:
        api.patch(CONFIG_MAP, patch, style, **options)


def _patch_args(api, *patches):
    given(api, DEPLOYMENTS, deployment(pod={"containers": [container(args=["a", "b", "c"])]}))
    for patch in patches:
        api.patch(DEPLOYMENT, patch, "json")


def _patch_pod(api, before, *changes):
    given(api, DEPLOYMENTS, deployment(pod=before))
    for change in changes:
        api.patch(DEPLOYMENT, in_pod(**change), "strategic")


def _patch_finalizers(api, *changes):
    given(api, CONFIG_MAPS, config_map(finalizers=_finalizers("abc")))
    for change in changes:
        api.patch(CONFIG_MAP, {"metadata": change}, "strategic")


def _hide_patched_object(api):
    """Some refusals quote the whole patched object, with its resource version."""
    blur(api, r'Invalid value: "\{.*\}"', 'Invalid value: "<object>"')


def _containers(letters):
    return {"containers": [container(letter) for letter in letters]}


def _order(letters):
    return {"$setElementOrder/containers": [{"name": letter} for letter in letters]}


def _finalizers(letters):
    return [f"example.com/{letter}" for letter in letters]


# JSON patch


def json_add_replace_remove(api):
    _patch_data(
        api, "json", [_op("add", "/data/c", value="3"), _op("replace", "/data/a", value="0"), _op("remove", "/data/b")]
    )


def json_move_and_copy(api):
    _patch_data(
        api,
        "json",
        [_op("move", "/data/c", **{"from": "/data/a"})],
        [_op("copy", "/metadata/annotations", **{"from": "/data"}), _op("remove", "/data/b")],
        [_op("move", "/data/d", **{"from": "/data/absent"})],
    )


def json_test_guards_the_whole_patch(api):
    change = _op("add", "/data/c", value="3")
    _patch_data(api, "json", [change, _op("test", "/data/a", value="9")], [_op("test", "/data/a", value=1)])
    api.get(CONFIG_MAP)
    api.patch(CONFIG_MAP, [_op("test", "/data", value={"b": "2", "a": "1"}), change], "json")


def json_test_for_absence(api):
    _patch_data(api, "json", [_op("test", "/data/absent", value=None)], [_op("test", "/data/a", value=None)])


def json_pointer_escapes(api):
    _patch_data(
        api,
        "json",
        [_op("replace", "/metadata/labels/example.com~1x", value="2")],
        [_op("add", "/data/a~0b", value="1")],
    )


def json_list_positions(api):
    args = f"{MAIN}/args"
    _patch_args(
        api,
        [_op("add", f"{args}/-", value="end"), _op("add", f"{args}/0", value="start")],
        [_op("remove", f"{args}/2")],
    )


def json_negative_positions_count_from_the_end(api):
    _patch_args(api, [_op("remove", f"{MAIN}/args/-1")], [_op("add", f"{MAIN}/args/-1", value="z")])


def json_positions_out_of_range(api):
    args = f"{MAIN}/args"
    _patch_args(
        api,
        [_op("add", f"{args}/4", value="z")],
        [_op("remove", f"{args}/3")],
        [_op("replace", f"{args}/first", value="z")],
    )


def json_missing_targets(api):
    _patch_data(api, "json", [_op("remove", "/data/absent")], [_op("add", "/metadata/annotations/a", value="1")])


def json_replace_of_a_missing_key_adds_it(api):
    _patch_data(api, "json", [_op("replace", "/data/absent", value="1")])


def json_malformed_patches(api):
    _patch_data(api, "json", {"data": {"a": "2"}}, "[", [_op("swap", "/data/a")], [{"op": "remove"}], ["remove"])


def json_sees_the_defaulted_object(api):
    limits = _op("add", f"{MAIN}/resources/limits", value={"cpu": 0.5})
    _patch_args(api, [_op("test", "/spec/replicas", value=1), _op("remove", "/spec/strategy"), limits])


def json_too_many_operations_is_413(api):
    _patch_data(api, "json", [_op("test", "/data/a", value="1")] * 10001)
    api.transcript[-1]["sent"] = None


# Merge patch


def merge_sets_and_null_removes(api):
    _patch_data(
        api, "merge", {"data": {"a": None, "c": "3", "absent": None}}, {"data": None, "metadata": {"labels": {}}}
    )


def merge_drops_nulls_inside_new_maps(api):
    _patch_data(api, "merge", {"metadata": {"annotations": {"a": "1", "b": None}}})


def merge_replaces_whole_lists(api):
    given(api, DEPLOYMENTS, deployment(pod=_containers("ab")))
    api.patch(DEPLOYMENT, in_pod(containers=[{"name": "b"}]))
    api.patch(DEPLOYMENT, in_pod(**_containers("c")))


def merge_removing_a_default_brings_it_back(api):
    given(api, DEPLOYMENTS, deployment(replicas=3, revisionHistoryLimit=1))
    api.patch(DEPLOYMENT, {"spec": {"replicas": None, "revisionHistoryLimit": None}})


def merge_knows_no_directives(api):
    _patch_data(api, "merge", {"data": {"$patch": "replace"}}, {"$retainKeys": ["metadata"]})


def merge_malformed_patches(api):
    _patch_data(api, "merge", "{", "", "[]", "data:\n  a: b\n")


# Whatever the style


def empty_patches_keep_the_version(api):
    _patch_data(api, "merge", {}, {"data": {"a": "1"}})
    api.patch(CONFIG_MAP, {}, "strategic")
    api.patch(CONFIG_MAP, [], "json")


def version_in_a_patch_is_a_precondition(api):
    stale = given(api, CONFIG_MAPS, config_map()).version
    ok(api.patch(CONFIG_MAP, {"metadata": {"resourceVersion": stale}, "data": {"a": "1"}}))
    api.patch(CONFIG_MAP, {"metadata": {"resourceVersion": stale}, "data": {"a": "2"}}, "strategic")
    api.patch(CONFIG_MAP, [_op("replace", "/metadata/resourceVersion", value=stale)], "json")
    api.patch(CONFIG_MAP, {"metadata": {"resourceVersion": None}, "data": {"a": "3"}})


def identity_cannot_be_patched(api):
    _patch_data(api, "merge", *({"metadata": {field: "other"}} for field in ("name", "namespace", "uid")))


def result_of_the_wrong_type_is_refused(api):
    given(api, CONFIG_MAPS, config_map())
    for style, patch in (("strategic", {"data": {"a": 1}}), ("strategic", {"immutable": "yes"})):
        api.patch(CONFIG_MAP, patch, style)
    for style, patch in (("merge", {"data": {"a": 1}}), ("json", [_op("add", "/immutable", value="yes")])):
        api.patch(CONFIG_MAP, patch, style)
        _hide_patched_object(api)


def unknown_fields_in_a_patch_warn(api):
    _patch_data(api, "merge", {"colour": "red"})
    api.patch(CONFIG_MAP, {"metadata": {"colour": "red"}}, "strategic")
    api.patch(CONFIG_MAP, [_op("add", "/colour", value="red")], "json")
    api.patch(CONFIG_MAP, {"colour": "red"}, fieldValidation="Ignore")


def unknown_fields_in_a_patch_are_refused_when_strict(api):
    _patch_data(api, "strategic", {"colour": "red"}, fieldValidation="Strict")
    api.patch(CONFIG_MAP, {"colour": "red"}, fieldValidation="Strict")
    _hide_patched_object(api)


def duplicate_keys_in_a_patch_warn(api):
    _patch_data(api, "merge", '{"data": {"a": "8", "a": "9"}}')
    api.patch(CONFIG_MAP, '{"data": {"b": "8", "b": "9"}}', "strategic")


def patch_needs_a_patch_content_type(api):
    given(api, CONFIG_MAPS, config_map())
    api.request("PATCH", CONFIG_MAP, {"data": {"a": "1"}})
    api.request("PATCH", CONFIG_MAP, {"data": {"a": "1"}}, "application/merge-patch+json; charset=utf-8")


def dry_run_patch_stores_nothing(api):
    _patch_data(api, "strategic", {"data": {"a": None}}, dryRun="All")
    api.get(CONFIG_MAP)


def scale_takes_every_style(api):
    given(api, DEPLOYMENTS, deployment())
    api.patch(f"{DEPLOYMENT}/scale", [_op("replace", "/spec/replicas", value=2)], "json")
    api.patch(f"{DEPLOYMENT}/scale", {"spec": {"replicas": 3}}, "strategic")
    api.patch(f"{DEPLOYMENT}/scale", {"spec": {"replicas": None}, "metadata": {"labels": {"a": "1"}}})
    api.get(DEPLOYMENT)


# Strategic merge patch


def strategic_merges_lists_by_key(api):
    before = {
        "containers": [container("a", env=[{"name": "X", "value": "1"}, {"name": "Y", "value": "1"}]), container("b")]
    }
    _patch_pod(api, before, {"containers": [{"name": "a", "image": "web:2", "env": [{"name": "Y", "value": None}]}]})


def strategic_finds_a_place_for_new_elements(api):
    _patch_pod(api, _containers("ab"), _containers("c"), _containers("bd"))


def strategic_follows_the_order_in_the_patch(api):
    _patch_pod(api, _containers("abcd"), _containers("db"), _containers("cea"))


def strategic_replaces_lists_without_a_key(api):
    before = {"containers": [container(args=["a", "b"])], "tolerations": [{"key": "a", "operator": "Exists"}]}
    _patch_pod(
        api,
        before,
        {"containers": [{"name": "main", "args": ["c"]}], "tolerations": [{"key": "b", "operator": "Exists"}]},
    )


def strategic_empty_list_keeps_and_null_removes(api):
    _patch_pod(api, {"imagePullSecrets": [{"name": "a"}]}, {"imagePullSecrets": []}, {"imagePullSecrets": None})


def strategic_element_needs_its_key(api):
    _patch_pod(api, {}, {"containers": [{"image": "web:2"}]}, {"containers": [{"$patch": "delete"}]})


def strategic_deletes_an_element(api):
    _patch_pod(
        api, _containers("abc"), *({"containers": [{"name": name, "$patch": "delete"}]} for name in ("b", "absent"))
    )


def strategic_replaces_a_list(api):
    _patch_pod(api, _containers("ab"), {"containers": [container("c"), {"$patch": "replace"}]})


def strategic_replaces_or_deletes_a_map(api):
    _patch_data(api, "strategic", {"data": {"$patch": "replace", "c": "3"}}, {"data": {"$patch": "delete"}})


def strategic_unknown_directive(api):
    _patch_pod(
        api,
        {"nodeSelector": {"a": "1"}},
        {"nodeSelector": {"$patch": "shuffle"}},
        {"containers": [{"$patch": "merge"}]},
    )


def strategic_retain_keys_clears_the_rest(api):
    given(api, DEPLOYMENTS, deployment())
    api.patch(DEPLOYMENT, {"spec": {"strategy": {"type": "Recreate"}}}, "strategic")
    api.patch(DEPLOYMENT, {"spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}}}, "strategic")


def strategic_retain_keys_in_a_list_element(api):
    source = {"name": "v", "secret": {"secretName": "s"}}
    changes = [{"volumes": [source | {"$retainKeys": keys}]} for keys in (["name"], ["name", "secret"])]
    _patch_pod(api, {"volumes": [{"name": "v", "emptyDir": {}}]}, *changes)


def strategic_set_element_order(api):
    _patch_pod(api, _containers("abc"), _order("cab"), _order("cdab") | _containers("d"))


def strategic_set_element_order_keeps_unlisted_elements(api):
    _patch_pod(api, _containers("abcde"), _order("db"), _order("xea"))


def strategic_set_element_order_must_agree_with_the_patch(api):
    _patch_pod(api, _containers("ab"), _order("ab") | _containers("ba"), _order("ab") | _containers("c"))


def strategic_merges_a_list_of_strings(api):
    _patch_finalizers(api, {"finalizers": _finalizers("d")}, {"finalizers": _finalizers("cae")})


def strategic_deletes_from_a_list_of_strings(api):
    _patch_finalizers(api, {"$deleteFromPrimitiveList/finalizers": _finalizers("bz")})


def strategic_orders_a_list_of_strings(api):
    _patch_finalizers(api, {"$setElementOrder/finalizers": _finalizers("cdba"), "finalizers": _finalizers("d")})


def strategic_merges_owners_by_uid(api):
    given(api, CONFIG_MAPS, config_map(ownerReferences=[owner("a", 1), owner("b", 2)]))
    changes = [{"uid": "owner-1", "$patch": "delete"}, {"uid": "owner-2", "controller": True}]
    api.patch(CONFIG_MAP, {"metadata": {"ownerReferences": changes}}, "strategic")


def strategic_merges_ports_by_number_alone(api):
    given(api, SERVICES, service(ports=[{"name": "tcp", "port": 53}, {"name": "web", "port": 80}]))
    api.patch(SERVICE, {"spec": {"ports": [{"name": "udp", "port": 53, "protocol": "UDP"}]}}, "strategic")


def strategic_merges_conditions_by_type(api):
    given(api, DEPLOYMENTS, deployment())
    for kind, status in (("Available", "False"), ("Progressing", "True"), ("Available", "True")):
        api.patch(f"{DEPLOYMENT}/status", {"status": {"conditions": [{"type": kind, "status": status}]}}, "strategic")


def strategic_malformed_patches(api):
    _patch_data(
        api, "strategic", "[]", "{", {"data": {"$retainKeys": "a"}}, {"metadata": {"$setElementOrder/finalizers": "a"}}
    )
