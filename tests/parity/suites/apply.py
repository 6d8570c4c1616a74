"""Server-side apply and managedFields: who owns what, and what follows from it."""

import json

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENT,
    DEPLOYMENTS,
    SERVICE,
    SERVICES,
    config_map,
    container,
    deployment,
    given,
    in_pod,
    ok,
    owner,
    service,
)

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
BARE_DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "subject"}}


def _data(api, manager, force=None, **data):
    return api.apply(CONFIG_MAP, config_map(data=data), manager, **({} if force is None else {"force": force}))


def _scale(replicas):
    return {
        "apiVersion": "autoscaling/v1",
        "kind": "Scale",
        "metadata": {"name": "subject"},
        "spec": {"replicas": replicas},
    }


def _entry(manager, operation, *keys):
    fields = {"f:data": {f"f:{key}": {} for key in keys}}
    return {
        "manager": manager,
        "operation": operation,
        "apiVersion": "v1",
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    }


def _set_managed_fields(api, entries):
    return api.patch(CONFIG_MAP, {"metadata": {"managedFields": entries}})


def _applied_client_side(api, **data):
    annotations = {LAST_APPLIED: json.dumps(config_map(data=data))}
    given(api, CONFIG_MAPS, config_map(data=data, annotations=annotations), fieldManager="kubectl-client-side-apply")


def _note_message(api, refusal):
    """Compare a message that lists several causes, as wording: for conflicts its order is fixed."""
    api.note("message", {"kind": "Status", "status": "Failure", "message": refusal["message"]})


# Who the manager is


def manager_comes_from_the_user_agent(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}), headers={"User-Agent": "my-operator/v1.2 (linux/amd64)"})
    api.patch(CONFIG_MAP, {"data": {"b": "1"}}, headers={"User-Agent": "no slash here"})
    api.patch(CONFIG_MAP, {"data": {"c": "1"}}, headers={"User-Agent": "x" * 200})
    api.patch(CONFIG_MAP, {"data": {"d": "1"}}, headers={"User-Agent": "ignored/1"}, fieldManager="named")


def manager_without_any_name(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}), headers={"User-Agent": ""})
    api.patch(CONFIG_MAP, {"data": {"b": "1"}}, fieldManager="")


def apply_needs_a_manager(api):
    api.patch(CONFIG_MAP, config_map(), "apply")
    api.apply(CONFIG_MAP, config_map(), "")


def manager_name_is_validated(api):
    _data(api, "x" * 129, a="1")
    api.post(CONFIG_MAPS, config_map(), fieldManager="tab\tbed")
    _data(api, "Any Printable/name: \u00e9", a="1")


def force_is_for_apply_only(api):
    given(api, CONFIG_MAPS, config_map())
    api.patch(CONFIG_MAP, {"data": {"a": "1"}}, force=True)


def one_name_is_two_managers_for_apply_and_update(api):
    ok(_data(api, "alice", a="1"))
    api.patch(CONFIG_MAP, {"data": {"b": "1"}}, fieldManager="alice")
    _data(api, "alice", a="1", b="2")


def one_name_is_two_managers_for_object_and_status(api):
    ok(api.apply(DEPLOYMENT, deployment(), "alice"))
    api.apply(f"{DEPLOYMENT}/status", BARE_DEPLOYMENT | {"status": {"replicas": 1}}, "alice")
    api.apply(DEPLOYMENT, deployment(replicas=2), "alice")


def update_managers_are_per_version_and_apply_managers_are_not(api):
    path = "/apis/autoscaling/%s/namespaces/{ns}/horizontalpodautoscalers/subject"
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    for version in ("v1", "v2"):
        body = {
            "apiVersion": f"autoscaling/{version}",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": "subject"},
            "spec": spec,
        }
        ok(api.apply(path % version, body, "alice"))
        api.patch(path % version, {"metadata": {"labels": {version: "1"}}}, fieldManager="bob")


def update_managers_beyond_ten_are_folded_together(api):
    given(api, CONFIG_MAPS, config_map())
    with api.unrecorded():
        ok(_data(api, "applier", z="1"))
        for letter in "abcdefghi":
            ok(api.patch(CONFIG_MAP, {"data": {letter: "1"}}, fieldManager=f"updater-{letter}"))
    for letter in "jkl":
        api.patch(CONFIG_MAP, {"data": {letter: "1"}}, fieldManager=f"updater-{letter}")


# What is owned


def apply_creates_then_updates(api):
    _data(api, "alice", a="1")
    _data(api, "alice", a="2", b="1")


def apply_owns_what_it_sent_and_create_owns_the_defaults_too(api):
    api.apply(DEPLOYMENT, deployment(), "alice")
    api.post(DEPLOYMENTS, deployment("created"), fieldManager="alice")


def apply_of_identity_alone_owns_nothing(api):
    api.apply(CONFIG_MAP, config_map(namespace=api.ns, creationTimestamp=None), "alice")


def apply_of_empty_and_null_values(api):
    api.apply(CONFIG_MAP, config_map(data={}, labels={}, finalizers=[]), "alice")
    ok(_data(api, "alice", a="1"))
    api.apply(CONFIG_MAP, config_map() | {"data": None}, "alice")


def apply_owns_a_zero_value_that_is_not_stored(api):
    ok(api.apply(DEPLOYMENT, deployment(minReadySeconds=0, paused=False), "alice"))
    api.apply(DEPLOYMENT, BARE_DEPLOYMENT | {"spec": {"minReadySeconds": 5}}, "bob")


def update_takes_what_it_changes(api):
    ok(_data(api, "alice", a="1", b="1", c="1"))
    api.patch(CONFIG_MAP, {"data": {"a": "1", "b": "2", "c": None}}, fieldManager="bob")
    api.patch(CONFIG_MAP, {"data": {"a": "2"}}, fieldManager="bob")


def repeated_apply_keeps_the_version(api):
    for _ in range(2):
        api.apply(
            DEPLOYMENT, deployment(pod={"containers": [container(resources={"limits": {"cpu": "1000m"}})]}), "alice"
        )


def dry_run_apply_stores_nothing(api):
    api.apply(CONFIG_MAP, config_map(data={"a": "1"}), "alice", dryRun="All")
    ok(_data(api, "alice", a="1"))
    api.apply(CONFIG_MAP, config_map(data={"a": "2"}), "bob", dryRun="All")
    api.apply(CONFIG_MAP, config_map(data={"a": "2"}), "bob", dryRun="All", force=True)
    api.get(CONFIG_MAP)


# Conflicts


def conflict_with_an_applier(api):
    ok(_data(api, "alice", a="1"))
    _data(api, "bob", a="2", b="1")
    api.get(CONFIG_MAP)


def conflict_with_an_updater_names_its_version(api):
    given(api, DEPLOYMENTS, deployment(), fieldManager="alice")
    api.apply(DEPLOYMENT, deployment(pod={"containers": [container(image="web:2")]}), "bob")


def conflicts_with_several_managers(api):
    ok(_data(api, "zoe", a="1", b="1"))
    ok(api.patch(CONFIG_MAP, {"data": {"c": "1"}}, fieldManager="alice"))
    _note_message(api, _data(api, "bob", a="2", b="2", c="2"))


def force_takes_the_contested_fields(api):
    ok(_data(api, "alice", a="1", b="1"))
    _data(api, "bob", force=True, a="2", b="1")
    _data(api, "bob", force=True, a="2", b="2")


def equal_values_are_shared(api):
    ok(_data(api, "alice", a="1"))
    _data(api, "bob", a="1")
    _data(api, "alice", a="2")


def equal_quantity_in_another_spelling_conflicts(api):
    for manager, cpu in (("alice", "1000m"), ("bob", "1000m"), ("bob", 1), ("bob", "1")):
        api.apply(DEPLOYMENT, deployment(pod={"containers": [container(resources={"limits": {"cpu": cpu}})]}), manager)


def version_and_uid_in_an_apply_are_preconditions(api):
    api.apply(CONFIG_MAP, config_map(uid="another"), "alice")
    stale = ok(_data(api, "alice", a="1")).version
    api.apply(CONFIG_MAP, config_map(data={"a": "2"}, resourceVersion=stale), "alice")
    api.apply(CONFIG_MAP, config_map(data={"a": "3"}, resourceVersion=stale), "alice", force=True)


# Pruning


def omitted_field_is_removed(api):
    ok(_data(api, "alice", a="1", b="1"))
    _data(api, "alice", a="1")
    api.apply(CONFIG_MAP, config_map(), "alice")


def shared_field_stays_until_the_last_owner_leaves(api):
    for manager in ("alice", "bob"):
        ok(_data(api, manager, a="1"))
    for manager in ("alice", "bob"):
        api.apply(CONFIG_MAP, config_map(), manager)


def field_shared_with_an_updater_stays(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}), fieldManager="bob")
    ok(_data(api, "alice", a="1", b="1"))
    api.apply(CONFIG_MAP, config_map(), "alice")


def omitted_field_returns_to_its_default(api):
    ok(api.apply(DEPLOYMENT, deployment(replicas=3, strategy={"type": "Recreate"}), "alice"))
    api.apply(DEPLOYMENT, deployment(), "alice")


def omitted_element_goes_with_its_defaults(api):
    ok(api.apply(DEPLOYMENT, deployment(pod={"containers": [container(), container("side")]}), "alice"))
    api.apply(DEPLOYMENT, deployment(), "alice")


def omitted_element_goes_though_an_updater_owns_part_of_it(api):
    ok(api.apply(DEPLOYMENT, deployment(pod={"containers": [container(), container("side")]}), "alice"))
    ok(api.patch(DEPLOYMENT, in_pod(containers=[{"name": "side", "args": ["a"]}]), "strategic", fieldManager="bob"))
    api.apply(DEPLOYMENT, deployment(), "alice")


def unowned_default_outlives_a_change_of_type(api):
    ok(api.apply(DEPLOYMENT, deployment(), "alice"))
    api.apply(DEPLOYMENT, deployment(strategy={"type": "Recreate"}), "alice")


# Atomic and granular


def atomic_list_is_one_field(api):
    for manager, key, force in (("alice", "a", False), ("bob", "b", False), ("bob", "b", True)):
        api.apply(
            DEPLOYMENT, deployment(pod={"tolerations": [{"key": key, "operator": "Exists"}]}), manager, force=force
        )


def atomic_map_is_one_field(api):
    for manager, key, force in (("alice", "a", False), ("bob", "b", False), ("bob", "b", True)):
        api.apply(SERVICE, service(selector={key: "1"}), manager, force=force)


def keyed_list_is_owned_by_element(api):
    ok(api.apply(DEPLOYMENT, deployment(), "alice"))
    api.apply(
        DEPLOYMENT, BARE_DEPLOYMENT | in_pod(containers=[container("side"), {"name": "main", "args": ["a"]}]), "bob"
    )
    api.apply(DEPLOYMENT, BARE_DEPLOYMENT, "bob")


def keyed_list_takes_the_applied_order(api):
    for manager, letters in (("alice", "abc"), ("bob", "xb"), ("alice", "cba")):
        api.apply(DEPLOYMENT, deployment(pod={"imagePullSecrets": [{"name": letter} for letter in letters]}), manager)


def set_is_owned_by_value(api):
    for manager, letters in (("alice", "ab"), ("bob", "cb"), ("alice", "")):
        api.apply(CONFIG_MAP, config_map(finalizers=[f"example.com/{letter}" for letter in letters]), manager)


def owner_references_are_keyed_but_each_is_atomic(api):
    for manager, reference in (
        ("alice", owner("a", 1)),
        ("bob", owner("b", 2)),
        ("bob", owner("a", 1, controller=True)),
    ):
        api.apply(CONFIG_MAP, config_map(ownerReferences=[reference]), manager)


def omitted_part_of_a_key_takes_its_default(api):
    ok(api.apply(SERVICE, service(ports=[{"name": "tcp", "port": 53}]), "alice"))
    api.apply(SERVICE, service(ports=[{"name": "udp", "port": 53, "protocol": "UDP"}]), "bob")
    api.apply(SERVICE, service(ports=[{"name": "renamed", "port": 53, "protocol": "TCP"}]), "carol")


def duplicates_cannot_be_applied(api):
    env = [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]
    api.apply(DEPLOYMENT, deployment(pod={"containers": [container(env=env)]}), "alice")
    api.apply(CONFIG_MAP, config_map(finalizers=["example.com/a"] * 2), "alice")


def stored_duplicates_stay_until_their_key_is_applied(api):
    env = [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]
    given(api, DEPLOYMENTS, deployment(pod={"containers": [container(env=env)]}), fieldManager="alice")
    for name, force in (("B", False), ("A", False), ("A", True)):
        main = {"name": "main", "env": [{"name": name, "value": "3"}]}
        api.apply(DEPLOYMENT, BARE_DEPLOYMENT | in_pod(containers=[main]), "bob", force=force)


# What an apply must look like


def apply_needs_its_kind_and_version(api):
    api.apply(CONFIG_MAP, {"metadata": {"name": "subject"}}, "alice")
    api.apply(CONFIG_MAP, config_map() | {"kind": "Secret"}, "alice")
    api.apply(DEPLOYMENT, deployment() | {"apiVersion": "apps/v1beta2"}, "alice")


def apply_needs_its_name_only_to_create(api):
    api.apply(CONFIG_MAP, config_map(""), "alice")
    api.apply(CONFIG_MAP, config_map("other"), "alice")
    ok(_data(api, "alice", a="1"))
    api.apply(CONFIG_MAP, config_map("", {"a": "2"}), "alice")


def apply_must_fit_the_schema(api):
    api.apply(CONFIG_MAP, config_map() | {"colour": "red"}, "alice", fieldValidation="Ignore")
    api.apply(CONFIG_MAP, config_map(data={"a": 1}), "alice")


def element_without_its_key_is_left_to_validation(api):
    api.apply(DEPLOYMENT, deployment(pod={"containers": [{"image": "web:1"}]}), "alice")


def apply_cannot_carry_managed_fields(api):
    api.apply(CONFIG_MAP, config_map(data={"a": "1"}, managedFields=[_entry("alice", "Apply", "a")]), "alice")


def apply_as_yaml(api):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: subject}\ndata:\n  a: one\n"
    api.apply(CONFIG_MAP, text, "alice")
    api.apply(CONFIG_MAP, text + "  a: two\n", "alice")
    api.apply(CONFIG_MAP, text + "  a: three\n", "alice", fieldValidation="Strict")
    api.apply(CONFIG_MAP, "- not an object", "alice")


# Subresources


def status_in_an_apply_to_the_object_is_not_owned(api):
    api.apply(DEPLOYMENT, deployment() | {"status": {"replicas": 5}}, "alice")
    api.apply(DEPLOYMENT, deployment() | {"status": {"replicas": 6}}, "alice")


def spec_in_an_apply_to_the_status_is_not_owned(api):
    ok(api.apply(DEPLOYMENT, deployment(replicas=1), "alice"))
    metadata = {"name": "subject", "labels": {"a": "1"}, "annotations": {"b": "1"}}
    api.apply(f"{DEPLOYMENT}/status", deployment(replicas=2) | {"metadata": metadata, "status": {"replicas": 2}}, "bob")


def conditions_are_owned_by_type(api):
    given(api, DEPLOYMENTS, deployment())
    for manager, kind, status in (
        ("alice", "A", "True"),
        ("bob", "B", "True"),
        ("bob", "A", "False"),
        ("alice", "C", "True"),
    ):
        api.apply(
            f"{DEPLOYMENT}/status",
            BARE_DEPLOYMENT | {"status": {"conditions": [{"type": kind, "status": status}]}},
            manager,
        )


def apply_to_a_subresource_creates_nothing(api):
    api.apply(f"{DEPLOYMENT}/status", deployment(), "alice")
    api.apply(f"{DEPLOYMENT}/scale", _scale(2), "alice")


def update_of_the_scale_takes_the_replicas(api):
    ok(api.apply(DEPLOYMENT, deployment(replicas=1), "alice"))
    api.put(f"{DEPLOYMENT}/scale", _scale(4), fieldManager="autoscaler")
    api.apply(DEPLOYMENT, deployment(replicas=1), "alice")
    api.apply(DEPLOYMENT, deployment(), "alice")


def apply_to_the_scale_conflicts_like_any_other(api):
    ok(api.apply(DEPLOYMENT, deployment(replicas=1), "alice"))
    api.apply(f"{DEPLOYMENT}/scale", _scale(2), "bob")
    api.apply(f"{DEPLOYMENT}/scale", _scale(1), "bob")
    api.get(DEPLOYMENT)
    api.apply(f"{DEPLOYMENT}/scale", _scale(2), "bob", force=True)
    api.get(DEPLOYMENT)


# Editing managedFields


def absent_managed_fields_are_kept(api):
    ok(_data(api, "alice", a="1"))
    api.put(CONFIG_MAP, config_map(data={"a": "1", "b": "1"}), fieldManager="bob")
    _set_managed_fields(api, None)


def empty_list_of_entries_resets(api):
    ok(_data(api, "alice", a="1"))
    _set_managed_fields(api, [])


def one_empty_entry_resets_and_ends_tracking(api):
    ok(_data(api, "alice", a="1"))
    _set_managed_fields(api, [{}])
    api.patch(CONFIG_MAP, {"data": {"b": "1"}}, fieldManager="bob")


def object_created_without_fields_is_not_tracked(api):
    given(api, CONFIG_MAPS, config_map())
    api.patch(CONFIG_MAP, {"data": {"a": "1"}}, fieldManager="bob")


def untracked_fields_belong_to_before_first_apply(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    ok(_set_managed_fields(api, [{}]))
    _data(api, "alice", a="2")
    _data(api, "alice", b="1")


def edited_entries_are_believed(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1", "b": "1"}))
    _set_managed_fields(api, [_entry("alice", "Apply", "a", "b") | {"time": "2001-02-03T04:05:06Z"}])
    _data(api, "alice", a="1")


def unreadable_entries_are_ignored(api):
    ok(_data(api, "alice", a="1"))
    for flaw in ({"operation": "Borrow"}, {"fieldsType": "FieldsV2"}, {"apiVersion": ""}):
        _set_managed_fields(api, [_entry("bob", "Update", "a") | flaw])


def entries_cannot_be_edited_through_a_subresource(api):
    given(api, SERVICES, service())
    api.patch(f"{SERVICE}/status", {"metadata": {"managedFields": [{}]}})


def entries_are_sorted_by_operation_then_time_then_name(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    entries = [("c", "Update", 2001), ("b", "Update", 2002), ("a", "Update", 2002), ("z", "Apply", 2003)]
    reply = _set_managed_fields(
        api, [_entry(name, how, "a") | {"time": f"{year}-01-01T00:00:00Z"} for name, how, year in entries]
    )
    api.note("order", [entry["manager"] for entry in reply["metadata"]["managedFields"]])


# From client-side apply and back


def kubectl_takes_over_what_it_last_applied(api):
    _applied_client_side(api, a="1", b="1")
    _data(api, "kubectl", a="2")


def other_managers_do_not_take_over_from_kubectl(api):
    _applied_client_side(api, a="1")
    _data(api, "alice", a="2")


def kubectl_still_conflicts_on_what_changed_since(api):
    _applied_client_side(api, a="1", b="1")
    ok(api.patch(CONFIG_MAP, {"data": {"b": "9"}}, fieldManager="bob"))
    _data(api, "kubectl", a="2", b="2")


def last_applied_is_kept_current_only_by_kubectl(api):
    _applied_client_side(api, a="1")
    api.apply(CONFIG_MAP, config_map(data={"a": "1", "b": "<2>"}, annotations={"note": "x"}), "kubectl")
    _data(api, "alice", c="3")


def last_applied_is_not_added_where_there_was_none(api):
    _data(api, "kubectl", a="1")
    _data(api, "kubectl", a="2")
