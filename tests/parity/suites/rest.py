"""Create, get, update and delete: what every kind has in common, and how each can be refused."""

import json

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENT,
    DEPLOYMENTS,
    NAMESPACES,
    POD,
    PODS,
    SERVICE,
    SERVICES,
    accept,
    blur,
    config_map,
    container,
    deployment,
    given,
    names,
    ok,
    owner,
    pod,
    service,
)

YAML = "application/yaml"
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: subject\n"
HOLD = "example.com/hold"
OTHER_UID = "00000000-0000-4000-8000-000000000000"


# The ordinary course of things


def create_get_update_delete(api):
    created = given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    api.get(CONFIG_MAP)
    api.put(CONFIG_MAP, created.body | {"data": {"b": "2"}})
    api.delete(CONFIG_MAP)
    api.get(CONFIG_MAP)


def create_fills_in_kind_and_namespace(api):
    api.post(CONFIG_MAPS, {"metadata": {"name": "bare"}})
    api.post(CONFIG_MAPS, {"kind": "ConfigMap", "metadata": {"name": "only-kind"}})
    api.post(DEPLOYMENTS, {key: value for key, value in deployment().items() if key != "kind"})


def create_overwrites_what_the_server_owns(api):
    past = "2001-02-03T04:05:06Z"
    owned = {"uid": OTHER_UID, "creationTimestamp": past, "deletionTimestamp": past, "deletionGracePeriodSeconds": 5}
    created = api.post(CONFIG_MAPS, config_map(selfLink="/here", **owned))
    api.note("the uid that was sent is kept", created["metadata"]["uid"] == OTHER_UID)


def create_with_a_resource_version(api):
    api.post(CONFIG_MAPS, config_map(resourceVersion="5"))
    api.post(CONFIG_MAPS, config_map("zero", resourceVersion="0"))


def recreated_object_has_a_new_uid(api):
    given(api, CONFIG_MAPS, config_map())
    api.delete(CONFIG_MAP)
    api.post(CONFIG_MAPS, config_map())


def cluster_scoped_object_loses_its_namespace(api):
    roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
    api.post(roles, {"metadata": {"name": api.id, "namespace": "default"}})
    api.get(f"/apis/rbac.authorization.k8s.io/v1/namespaces/default/clusterroles/{api.id}")
    api.delete(f"{roles}/{api.id}")


def delete_answers_with_a_status_or_the_object(api):
    for path, body in ((DEPLOYMENTS, deployment()), (PODS, pod()), (SERVICES, service())):
        given(api, path, body)
        api.delete(f"{path}/subject")


def delete_collection_by_selector(api):
    given(api, CONFIG_MAPS, *(config_map(name, labels={"set": name[0]}) for name in ("a1", "a2", "b1", "b2")))
    api.delete(CONFIG_MAPS, labelSelector="set=a")
    api.delete(CONFIG_MAPS, fieldSelector="metadata.name=b2")
    api.delete(CONFIG_MAPS, labelSelector="set=none")
    names(api, CONFIG_MAPS)


def delete_collection_respects_finalizers(api):
    given(api, CONFIG_MAPS, config_map("free"), config_map("held", finalizers=[HOLD]))
    api.delete(CONFIG_MAPS)
    api.get(CONFIG_MAPS)


# Refusals


def missing_object_is_404(api):
    api.get(CONFIG_MAP)
    api.get(DEPLOYMENT)
    api.put(CONFIG_MAP, config_map())
    api.patch(DEPLOYMENT, {})
    api.delete(DEPLOYMENT)
    api.get(f"{DEPLOYMENT}/scale")


def unknown_path_is_404(api):
    given(api, CONFIG_MAPS, config_map())
    api.get("/api/v1/namespaces/{ns}/gadgets")
    api.get(f"{CONFIG_MAP}/status")
    api.get("/apis/apps/v9/namespaces/{ns}/deployments")
    api.get("/api/v1/configmaps/subject")
    api.get("/apis/nothing.example.com/v1/gadgets")


def missing_namespace_is_404_except_for_lists(api):
    path = f"{NAMESPACES}/{api.id}-absent/configmaps"
    api.post(path, config_map())
    api.get(f"{path}/subject")
    api.get(path)


def wrong_method_is_405(api):
    given(api, DEPLOYMENTS, deployment())
    api.post(DEPLOYMENT, deployment())
    api.put(DEPLOYMENTS, deployment())
    api.patch(DEPLOYMENTS, {})
    api.delete(f"{DEPLOYMENT}/status")
    api.post("/api/v1/configmaps", config_map(namespace=api.ns))


def unknown_accept_is_406(api):
    given(api, CONFIG_MAPS, config_map())
    api.get(CONFIG_MAP, headers={"Accept": "text/html"})
    api.get(CONFIG_MAP, headers=accept("Gadget"))
    api.get(CONFIG_MAP, headers={"Accept": "text/html, application/json;q=0.5"})
    api.get(CONFIG_MAP, headers={"Accept": "*/*"})


def second_create_is_409(api):
    for path, body in ((CONFIG_MAPS, config_map()), (DEPLOYMENTS, deployment())):
        given(api, path, body)
        api.post(path, body)


def body_over_three_mebibytes_is_413(api):
    api.post(CONFIG_MAPS, config_map(data={"a": "x" * 3 * 2**20}))
    api.transcript[-1]["sent"] = None


def unknown_content_type_is_415(api):
    api.post(CONFIG_MAPS, config_map(), content_type="text/plain")
    api.post(CONFIG_MAPS, config_map(), content_type="application/merge-patch+json")
    api.post(CONFIG_MAPS, config_map(), content_type="application/json; charset=utf-8")
    api.put(CONFIG_MAP, config_map(), content_type="application/x-www-form-urlencoded")


def bad_name_is_422(api):
    for name in ("", "Capital", "under_score", "-dash", "a" * 254, "a/b", ".."):
        api.post(CONFIG_MAPS, config_map(name))


def bad_labels_and_annotations_are_422(api):
    for labels in ({"a b": "1"}, {"a": "-1"}, {"a": "x" * 64}, {"a/b/c": "1"}, {"Example.com/a": "1"}):
        api.post(CONFIG_MAPS, config_map(labels=labels))
    api.post(CONFIG_MAPS, config_map(annotations={"": "x"}))
    api.post(CONFIG_MAPS, config_map(annotations={"Example.com/a": "any text at all!"}))


def malformed_json_is_400(api):
    for text in ("", "{", '{"metadata": {"name": "a"},}', "[]", '"text"', '{"metadata": {"name": "a"}} more'):
        api.post(CONFIG_MAPS, text)


def name_in_body_must_match_the_path(api):
    given(api, CONFIG_MAPS, config_map())
    api.put(CONFIG_MAP, config_map("other"))
    api.put(CONFIG_MAP, config_map(""))


def namespace_in_body_must_match_the_path(api):
    api.post(CONFIG_MAPS, config_map(namespace="default"))
    given(api, CONFIG_MAPS, config_map(namespace=api.ns))
    api.put(CONFIG_MAP, config_map(namespace="default"))


def kind_in_body_must_match_the_path(api):
    api.post(CONFIG_MAPS, config_map() | {"kind": "Secret"})
    api.post(CONFIG_MAPS, config_map() | {"kind": "Gadget"})
    api.post(CONFIG_MAPS, config_map() | {"apiVersion": "v2"})
    api.post(DEPLOYMENTS, deployment() | {"apiVersion": "batch/v1"})


# Names, versions and generations


def generate_name_adds_five_characters(api):
    for _ in range(2):
        api.post(CONFIG_MAPS, config_map("", generateName="made-"))
    api.post(CONFIG_MAPS, config_map("chosen", generateName="made-"))


def generate_name_is_cut_to_fit(api):
    created = api.post(CONFIG_MAPS, config_map("", generateName="x" * 70))
    api.note("length of the name", len(created["metadata"]["name"]))


def generate_name_is_validated(api):
    api.post(CONFIG_MAPS, config_map("", generateName="Bad_"))
    blur(api, r"Bad_\w{5}", "Bad_<suffix>")


def update_from_a_stale_version_is_409(api):
    first = given(api, CONFIG_MAPS, config_map())
    ok(api.put(CONFIG_MAP, config_map(data={"a": "1"}, resourceVersion=first.version)))
    api.put(CONFIG_MAP, config_map(data={"a": "2"}, resourceVersion=first.version))
    api.put(CONFIG_MAP, config_map(data={"a": "3"}))
    api.put(CONFIG_MAP, config_map(data={"a": "4"}, resourceVersion="latest"))


def update_with_another_uid_is_409(api):
    given(api, CONFIG_MAPS, config_map())
    api.put(CONFIG_MAP, config_map(uid=OTHER_UID))


def update_cannot_touch_what_the_server_owns(api):
    given(api, DEPLOYMENTS, deployment())
    for field in (
        {"creationTimestamp": "2001-02-03T04:05:06Z"},
        {"generation": 9},
        {"deletionTimestamp": "2001-02-03T04:05:06Z"},
    ):
        api.put(DEPLOYMENT, deployment() | {"metadata": {"name": "subject", **field}})


def update_that_changes_nothing_keeps_the_version(api):
    created = given(api, DEPLOYMENTS, deployment())
    api.put(DEPLOYMENT, created.body)
    api.put(DEPLOYMENT, deployment(), fieldManager="another")
    api.put(DEPLOYMENT, deployment(replicas=2))


def generation_follows_the_spec(api):
    given(api, DEPLOYMENTS, deployment())
    api.patch(DEPLOYMENT, {"metadata": {"labels": {"a": "1"}}})
    api.patch(DEPLOYMENT, {"spec": {"replicas": 2}})
    api.patch(f"{DEPLOYMENT}/status", {"status": {"replicas": 2}})
    api.patch(DEPLOYMENT, {"metadata": {"annotations": {"a": "1"}}})


def status_and_spec_are_written_apart(api):
    given(api, DEPLOYMENTS, deployment() | {"status": {"replicas": 7}})
    api.put(f"{DEPLOYMENT}/status", deployment(replicas=5) | {"status": {"replicas": 2}})
    api.put(DEPLOYMENT, deployment(replicas=3) | {"status": {"replicas": 9}})


def scale_reads_and_writes_replicas(api):
    given(api, DEPLOYMENTS, deployment())
    scale = ok(api.get(f"{DEPLOYMENT}/scale")).body
    api.put(f"{DEPLOYMENT}/scale", scale | {"spec": {"replicas": 0}})
    api.put(f"{DEPLOYMENT}/scale", scale | {"spec": {"replicas": 4}})
    api.patch(f"{DEPLOYMENT}/scale", {"spec": {"replicas": -1}})
    api.get(DEPLOYMENT)


def some_kinds_are_created_by_an_update(api):
    api.put("/apis/coordination.k8s.io/v1/namespaces/{ns}/leases/subject", {"metadata": {"name": "subject"}})
    api.put(SERVICE, service())
    api.put(DEPLOYMENT, deployment())


def some_kinds_need_a_version_to_update(api):
    leases = "/apis/coordination.k8s.io/v1/namespaces/{ns}/leases"
    created = given(api, leases, {"metadata": {"name": "subject"}})
    api.put(f"{leases}/subject", {"metadata": {"name": "subject"}, "spec": {"holderIdentity": "a"}})
    api.put(f"{leases}/subject", created.body | {"spec": {"holderIdentity": "a"}})


def delete_with_a_uid_precondition(api):
    created = given(api, CONFIG_MAPS, config_map())
    api.delete(CONFIG_MAP, {"preconditions": {"uid": OTHER_UID}})
    api.delete(CONFIG_MAP, {"preconditions": {"uid": created["metadata"]["uid"]}})


def delete_with_a_version_precondition(api):
    first = given(api, CONFIG_MAPS, config_map())
    second = ok(api.patch(CONFIG_MAP, {"data": {"a": "1"}}))
    api.delete(CONFIG_MAP, {"preconditions": {"resourceVersion": first.version}})
    blur(api, r"\(\d+\)", "(<version>)")
    api.delete(CONFIG_MAP, {"preconditions": {"resourceVersion": second.version}})


# Dry runs


def dry_run_create_stores_nothing(api):
    api.post(DEPLOYMENTS, deployment(), dryRun="All")
    api.get(DEPLOYMENT)
    given(api, CONFIG_MAPS, config_map())
    api.post(CONFIG_MAPS, config_map(), dryRun="All")


def dry_run_update_and_delete_store_nothing(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    api.put(CONFIG_MAP, config_map(data={"a": "2"}), dryRun="All")
    api.delete(CONFIG_MAP, dryRun="All")
    api.delete(CONFIG_MAP, {"dryRun": ["All"], "propagationPolicy": "Foreground"})
    api.delete(CONFIG_MAPS, dryRun="All")
    api.get(CONFIG_MAP)


def unknown_option_values_are_refused(api):
    api.post(CONFIG_MAPS, config_map(), dryRun="true")
    api.post(CONFIG_MAPS, config_map(), fieldValidation="strict")
    given(api, CONFIG_MAPS, config_map(), unheardOf="1")
    api.put(CONFIG_MAP, config_map(), dryRun="Some")
    api.delete(CONFIG_MAP, dryRun="Some")


# Decoding


def _with_unknown_fields(name):
    return deployment(name, {"containers": [container(colour="red")]}, replicaz=2) | {"extra": {"a": 1}}


def unknown_fields_are_dropped_with_a_warning(api):
    api.post(DEPLOYMENTS, _with_unknown_fields("default"))
    api.post(DEPLOYMENTS, _with_unknown_fields("warn"), fieldValidation="Warn")
    api.post(DEPLOYMENTS, _with_unknown_fields("ignore"), fieldValidation="Ignore")


def unknown_fields_are_refused_when_strict(api):
    api.post(DEPLOYMENTS, _with_unknown_fields("subject"), fieldValidation="Strict")
    given(api, CONFIG_MAPS, config_map(), fieldValidation="Strict")
    api.put(CONFIG_MAP, config_map(colour="red"), fieldValidation="Strict")


def field_names_are_case_sensitive(api):
    api.post(CONFIG_MAPS, config_map(Labels={"a": "1"}) | {"Data": {"a": "1"}})


def duplicate_json_keys(api):
    text = '{"metadata": {"name": "%s"}, "data": {"a": "1", "a": "2"}, "data": {"b": "3"}}'
    for level in ("Strict", "Warn", "Ignore"):
        api.post(CONFIG_MAPS, text % level.lower(), fieldValidation=level)


def wrong_json_types_are_400(api):
    api.post(CONFIG_MAPS, config_map(data={"a": 1}))
    api.post(CONFIG_MAPS, config_map(labels=["a"]))
    api.post(CONFIG_MAPS, config_map() | {"immutable": "true"})
    api.post(DEPLOYMENTS, deployment(replicas="2"))
    api.post(DEPLOYMENTS, deployment(pod={"containers": container()}))


def integers_must_be_whole_and_in_range(api):
    for replicas in (1.5, 2.0, 2**31, 2**31 - 1):
        api.post(DEPLOYMENTS, deployment(replicas=replicas))


def bytes_and_times_must_parse(api):
    api.post(CONFIG_MAPS, config_map() | {"binaryData": {"a": "not base64"}})
    api.post(CONFIG_MAPS, config_map(creationTimestamp="yesterday"))
    api.post(CONFIG_MAPS, config_map() | {"binaryData": {"a": "aGVs\nbG8="}})


def times_are_stored_in_utc_and_whole_seconds(api):
    given(api, DEPLOYMENTS, deployment())
    condition = {"type": "Available", "status": "True", "lastUpdateTime": "2001-02-03T04:05:06.789+02:00"}
    api.patch(f"{DEPLOYMENT}/status", {"status": {"conditions": [condition]}})


def nulls_read_as_absent_or_empty(api):
    api.post(CONFIG_MAPS, config_map(data={"a": None}, labels=None, annotations={"b": None}))
    api.post(
        DEPLOYMENTS,
        deployment(pod={"containers": [container(args=["a", None], env=None)]}, replicas=None, strategy=None),
    )


def zero_values_are_dropped_unless_optional(api):
    main = container(args=[], stdin=False, workingDir="", securityContext={"privileged": False, "runAsUser": 0})
    template = {
        "containers": [main],
        "hostNetwork": False,
        "nodeSelector": {},
        "affinity": {},
        "enableServiceLinks": False,
    }
    api.post(DEPLOYMENTS, deployment(pod=template, replicas=0, minReadySeconds=0, paused=False, revisionHistoryLimit=0))
    api.post(CONFIG_MAPS, config_map(data={}, labels={}, finalizers=[]) | {"immutable": False})


def text_survives_unchanged(api):
    data = {"html": "<a>&</a>", "wide": "caf\u00e9 \U0001f600 \u2028", "control": "\x00\t\r\n", "quotes": '"\\'}
    given(api, CONFIG_MAPS, json.dumps(config_map(data=data), ensure_ascii=False))
    api.get(CONFIG_MAP)


def _with_sizes(sizes):
    return deployment(
        pod={"volumes": [{"name": f"v{n}", "emptyDir": {"sizeLimit": size}} for n, size in enumerate(sizes)]}
    )


def quantities_are_canonicalised(api):
    sizes = [
        "1000m",
        "0.5",
        "1.5Gi",
        "1024Mi",
        "1500M",
        "2000k",
        "1e3",
        "12E2",
        "0.1Ki",
        "+1",
        "0Gi",
        ".5",
        "0.0001",
        2,
        0.25,
    ]
    api.post(DEPLOYMENTS, _with_sizes(sizes))


def resource_lists_round_up_to_a_thousandth(api):
    api.post(
        DEPLOYMENTS,
        deployment(pod={"containers": [container(resources={"limits": {"cpu": "0.0001", "memory": "1.0005"}})]}),
    )


def bad_quantities_are_400(api):
    for size in ("1GB", "1K", "one", "", "1 Gi", True):
        api.post(DEPLOYMENTS, _with_sizes([size]))


def yaml_body_is_accepted(api):
    text = (
        "# a comment\n---\n"
        + HEAD
        + "data:\n  kept: |\n    one\n    two\n  folded: >-\n    one\n    two\n  quoted: 'it''s'\n"
    )
    api.post(CONFIG_MAPS, text, content_type=YAML)
    api.put(CONFIG_MAP, json.dumps(config_map(data={"a": "1"})), content_type=YAML)


def yaml_reads_yes_and_no_as_booleans(api):
    for word in ("yes", "off", "n"):
        api.post(CONFIG_MAPS, HEAD + f"data:\n  a: {word}\n", content_type=YAML)
    api.post(CONFIG_MAPS, HEAD + "immutable: yes\ndata:\n  on: 'no'\n  1: one\n", content_type=YAML)


def yaml_numbers_in_other_bases(api):
    for number, mode in enumerate(("0644", "0o600", "0x1FF", "4_00", "256.0")):
        volumes = [{"name": "v", "secret": {"secretName": "s", "defaultMode": "MODE"}}]
        text = "# YAML\n" + json.dumps(deployment(f"mode-{number}", {"volumes": volumes})).replace('"MODE"', mode)
        api.post(DEPLOYMENTS, text, content_type=YAML)


def yaml_dates_and_clock_times_stay_text(api):
    api.post(
        CONFIG_MAPS,
        HEAD + "data:\n  day: 2001-02-03\n  moment: 2001-02-03T04:05:06Z\n  clock: 12:30\n  equals: =\n",
        content_type=YAML,
    )


def yaml_with_crlf_or_a_byte_order_mark(api):
    text = HEAD + "data:\n  a: |\n    one\n    two\n"
    api.post(CONFIG_MAPS, text.replace("\n", "\r\n"), content_type=YAML)
    api.post(CONFIG_MAPS, "\ufeff" + text.replace("subject", "marked"), content_type=YAML)
    api.post(CONFIG_MAPS, "\ufeff" + json.dumps(config_map("json")))


def yaml_anchors_and_merge_keys(api):
    api.post(
        CONFIG_MAPS,
        HEAD + "  labels: &common\n    a: one\n  annotations: *common\ndata:\n  <<: *common\n  b: two\n",
        content_type=YAML,
    )


def yaml_duplicate_keys(api):
    for level in ("Strict", "Warn"):
        api.post(CONFIG_MAPS, HEAD + "data:\n  a: one\n  a: two\n", content_type=YAML, fieldValidation=level)


def yaml_that_is_malformed_or_has_two_documents(api):
    api.post(CONFIG_MAPS, HEAD + "data:\n\ta: one\n", content_type=YAML)
    api.post(CONFIG_MAPS, HEAD + "---\n" + HEAD.replace("subject", "second"), content_type=YAML)
    names(api, CONFIG_MAPS)


# Deletion that takes time


def finalizer_holds_an_object_until_removed(api):
    given(api, DEPLOYMENTS, deployment() | {"metadata": {"name": "subject", "finalizers": [HOLD]}})
    api.delete(DEPLOYMENT)
    api.delete(DEPLOYMENT)
    api.patch(DEPLOYMENT, {"metadata": {"finalizers": None}})
    api.get(DEPLOYMENT)


def object_being_deleted_takes_changes_but_no_new_finalizer(api):
    given(api, CONFIG_MAPS, config_map(finalizers=[HOLD]))
    ok(api.delete(CONFIG_MAP))
    api.patch(CONFIG_MAP, {"metadata": {"finalizers": [HOLD, "example.com/late"]}})
    api.put(CONFIG_MAP, config_map(data={"a": "1"}, finalizers=[HOLD]))
    api.post(CONFIG_MAPS, config_map())


def finalizer_names_are_validated(api):
    for number, finalizers in enumerate((["no spaces"], ["plain"], ["orphan", "foregroundDeletion"], [HOLD, HOLD])):
        api.post(CONFIG_MAPS, config_map(f"case-{number}", finalizers=finalizers))


def propagation_policy_becomes_a_finalizer(api):
    for policy in ("Foreground", "Orphan", "Background"):
        given(api, CONFIG_MAPS, config_map(policy.lower()))
        api.delete(f"{CONFIG_MAPS}/{policy.lower()}", {"propagationPolicy": policy})


def later_propagation_policy_replaces_the_earlier(api):
    given(api, CONFIG_MAPS, config_map())
    api.delete(CONFIG_MAP, propagationPolicy="Orphan")
    api.delete(CONFIG_MAP, propagationPolicy="Foreground")
    api.delete(CONFIG_MAP, propagationPolicy="Background")
    api.get(CONFIG_MAP)


def delete_options_are_validated(api):
    given(api, CONFIG_MAPS, config_map())
    api.delete(CONFIG_MAP, {"propagationPolicy": "Sideways"})
    api.delete(CONFIG_MAP, {"propagationPolicy": "Orphan", "orphanDependents": True})
    api.delete(CONFIG_MAP, {"gracePeriodSeconds": "soon"})
    api.delete(CONFIG_MAP, {"orphanDependents": False})


def pod_on_a_node_is_deleted_gracefully(api):
    given(api, PODS, pod(nodeName="somewhere"))
    api.delete(POD)
    api.delete(POD, gracePeriodSeconds=60)
    api.delete(POD, gracePeriodSeconds=20)
    api.delete(POD, gracePeriodSeconds=0)
    api.get(POD)


def owner_references_are_validated(api):
    for references in (
        [{"name": "a"}],
        [owner("a", 1, controller=True), owner("b", 2, controller=True)],
        [owner("a", 1, kind="Event")],
        [owner("a", 1, apiVersion="a/b/c")],
        [owner("a", 1, controller=True, blockOwnerDeletion=True), owner("b", 2, controller=False)],
    ):
        api.post(CONFIG_MAPS, config_map(ownerReferences=references))


def repeated_owner_reference_is_dropped(api):
    api.post(CONFIG_MAPS, config_map(ownerReferences=[owner("a", 1), owner("a", 1)]))


def terminating_namespace_takes_no_new_objects(api):
    given(api, CONFIG_MAPS, config_map())
    api.delete(f"{NAMESPACES}/{api.ns}")
    api.until(lambda: api.post(CONFIG_MAPS, config_map("probe"), dryRun="All").code != 201)
    api.post(CONFIG_MAPS, config_map("late"))
    api.patch(CONFIG_MAP, {"data": {"a": "1"}})
    api.delete(CONFIG_MAP)


def namespace_goes_once_it_is_finalized(api):
    path = f"{NAMESPACES}/{api.ns}"
    terminating = ok(api.delete(path))
    api.delete(path)
    api.put(f"{path}/finalize", terminating.body | {"spec": {"finalizers": []}})
    api.get(path)


def system_namespaces_cannot_be_deleted(api):
    for name in ("default", "kube-system", "kube-public"):
        api.delete(f"{NAMESPACES}/{name}", dryRun="All")


# Other forms of the answer


def metadata_only_reads(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}, labels={"b": "2"}))
    api.get(CONFIG_MAP, headers=accept("PartialObjectMetadata"))
    api.get(CONFIG_MAPS, headers=accept("PartialObjectMetadataList"))
    api.get(CONFIG_MAP, headers=accept("PartialObjectMetadataList"))
    api.get(CONFIG_MAPS, headers=accept("PartialObjectMetadata"))


def metadata_only_writes(api):
    partial = accept("PartialObjectMetadata")
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}), headers=partial)
    api.patch(CONFIG_MAP, {"metadata": {"labels": {"b": "2"}}}, headers=partial)
    api.delete(CONFIG_MAP, headers=partial)


def answer_as_yaml(api):
    given(api, CONFIG_MAPS, config_map(data={"word": "yes", "number": "010", "lines": "a\nb\n", "empty": ""}))
    api.get(CONFIG_MAP, headers={"Accept": YAML})
    blur(api, r'resourceVersion: "\d+"', 'resourceVersion: "<version>"')
