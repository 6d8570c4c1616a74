import pytest

from support.pod_specs import POD, PODS, TEMPLATES, container, pod, report, set_status, template

GATED = {"schedulingGates": [{"name": "a"}], "nodeSelector": {"zone": "a"}}
SIZED = {"limits": {"cpu": "2", "memory": "1Gi"}, "requests": {"cpu": "1"}}


@pytest.mark.parametrize(
    ("resources", "qos"),
    [({}, "BestEffort"), (SIZED, "Burstable"), ({"limits": SIZED["limits"]}, "Guaranteed")],
)
def test_a_new_pod_is_pending_and_has_a_qos_class(api, resources, qos):
    created = api.post(PODS, pod(containers=[container(resources=resources)]))

    assert created["status"] == {"phase": "Pending", "qosClass": qos}


def test_fields_of_features_that_are_off_are_dropped(api):
    app = container(
        restartPolicy="Never", lifecycle={"stopSignal": "SIGTERM"}, volumeMounts=[{"name": "v", "mountPath": "/v"}]
    )
    sent = pod(containers=[app], hostnameOverride="a", volumes=[{"name": "v", "image": {"reference": "a"}}])

    spec = api.post(PODS, sent).ok()["spec"]

    assert spec.keys().isdisjoint({"hostnameOverride", "volumes"})
    assert spec["containers"][0].keys().isdisjoint({"restartPolicy", "lifecycle", "volumeMounts"})


def test_label_keys_are_merged_into_the_selector(api):
    spread = {"maxSkew": 1, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}

    created = api.post(PODS, pod(topologySpreadConstraints=[spread | {"matchLabelKeys": ["app", "absent"]}]))

    selector = created["spec"]["topologySpreadConstraints"][0]["labelSelector"]
    assert selector == {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}


def test_an_app_armor_annotation_fills_the_field_and_cannot_change(api):
    key = "container.apparmor.security.beta.kubernetes.io/app"

    created = api.post(PODS, pod(annotations={key: "unconfined"}))
    removed = api.patch(POD, {"metadata": {"annotations": {key: None}}})

    assert created["spec"]["containers"][0]["securityContext"] == {"appArmorProfile": {"type": "Unconfined"}}
    assert "deprecated since v1.30" in created.warnings[0]
    assert removed.causes[0].endswith("may not remove or update AppArmor annotations")


@pytest.mark.parametrize(
    ("before", "change", "generation"),
    [
        ({}, {"containers": [container(image="nginx:2")]}, 2),
        ({"activeDeadlineSeconds": 9}, {"activeDeadlineSeconds": 5}, 2),
        (GATED, {"schedulingGates": None, "nodeSelector": {"rack": "b"}}, 2),
        (
            {"containers": [container(resources=SIZED)]},
            {"containers": [container(resources={"limits": {"memory": str(2**30)}})]},
            1,
        ),
    ],
)
def test_updates_that_a_pod_allows(api, before, change, generation):
    api.post(PODS, pod(**before)).ok()

    assert api.patch(POD, {"spec": change}, "strategic").ok()["metadata"]["generation"] == generation


@pytest.mark.parametrize(
    ("before", "change", "detail"),
    [
        ({}, {"hostname": "a"}, '+ "Hostname": "a"'),
        ({}, {"containers": [container("other")]}, "may not add or remove containers"),
        ({"tolerations": [{"key": "a"}]}, {"tolerations": []}, "existing toleration can not be modified"),
        ({}, {"schedulingGates": [{"name": "a"}]}, "only deletion is allowed"),
        ({"activeDeadlineSeconds": 5}, {"activeDeadlineSeconds": 9}, "less than or equal to previous value"),
        (GATED, {"nodeSelector": {"zone": "b"}}, "only additions to spec.nodeSelector are allowed"),
    ],
)
def test_updates_that_a_pod_refuses(api, before, change, detail):
    api.post(PODS, pod(**before)).ok()

    assert detail in api.patch(POD, {"spec": change}, "strategic").causes[0]


def test_a_template_may_take_mount_option_once_it_has_a_change_policy(api):
    api.post(TEMPLATES, template(securityContext={"seLinuxChangePolicy": "Recursive"})).ok()
    change = {"template": {"spec": {"securityContext": {"seLinuxChangePolicy": "MountOption"}}}}

    assert api.patch(f"{TEMPLATES}/web", change).ok()["metadata"]["generation"] == 2


@pytest.mark.parametrize(
    ("status", "detail"),
    [
        ({"qosClass": "Guaranteed"}, "field is immutable"),
        ({"hostIPs": [{"ip": "10.0.0.1"}]}, "must be equal to `hostIP`"),
        ({"podIPs": [{"ip": "10.0.0.1"}, {"ip": "10.0.0.2"}]}, "no more than one IP for each IP family"),
        ({"containerStatuses": [report()]}, "may not be transitioned to non-terminated state"),
    ],
)
def test_a_broken_status_is_refused(api, status, detail):
    api.post(PODS, pod(restartPolicy="Never")).ok()
    set_status(api, containerStatuses=[report(state={"terminated": {"exitCode": 1}})]).ok()

    assert set_status(api, **status).causes[0].endswith(detail)


def test_resize_changes_only_cpu_and_memory(api):
    api.post(PODS, pod(containers=[container(resources=SIZED)])).ok()

    def resize(**requests):
        change = {"spec": {"containers": [container(image="ignored", resources={"requests": requests})]}}
        return api.patch(f"{POD}/resize", change, "strategic")

    (resized,) = resize(cpu="500m").ok()["spec"]["containers"]
    assert (resized["image"], resized["resources"]["requests"]["cpu"]) == ("nginx:1", "500m")
    assert resize(cpu="2").causes[0].endswith("Pod QOS Class may not change as a result of resizing")
    assert resize(**{"ephemeral-storage": "1"}).causes == ["spec: Forbidden: only cpu and memory resources are mutable"]


def test_ephemeral_containers_can_be_added_but_not_removed(api):
    api.post(PODS, pod()).ok()
    path = f"{POD}/ephemeralcontainers"

    spec = api.patch(path, {"spec": {"ephemeralContainers": [container("debug")], "hostname": "a"}}).ok()["spec"]

    assert (spec["ephemeralContainers"][0]["name"], spec.get("hostname")) == ("debug", None)
    assert "may not be removed" in api.patch(path, {"spec": {"ephemeralContainers": None}}).causes[0]


def test_only_a_bound_pod_is_deleted_gracefully(api):
    for name in ("web", "unbound"):
        api.post(PODS, pod(name)).ok()
    binding = {"metadata": {"name": "web"}, "target": {"name": "node-a"}}
    api.post(f"{POD}/binding", binding).ok()

    assert api.post(f"{POD}/binding", binding).code == 409
    assert [item["metadata"]["name"] for item in api.get(PODS, fieldSelector="spec.host=node-a")["items"]] == ["web"]
    api.delete(PODS).ok()
    assert [item["metadata"]["deletionGracePeriodSeconds"] for item in api.get(PODS)["items"]] == [30]


@pytest.mark.parametrize(
    ("status", "cells"),
    [
        ({}, ["0/2", "Pending", "0"]),
        ({"initContainerStatuses": [report("side", restartCount=2)]}, ["0/2", "Init:0/1", "2"]),
        ({"containerStatuses": [report(state={"terminated": {"exitCode": 3}})]}, ["0/2", "ExitCode:3", "0"]),
        (
            {
                "phase": "Running",
                "initContainerStatuses": [report("side", started=True, ready=True)],
                "containerStatuses": [report(ready=True, restartCount=1)],
            },
            ["2/2", "Running", "1"],
        ),
    ],
)
def test_the_table_sums_up_the_containers(api, status, cells):
    api.post(PODS, pod(initContainers=[container("side", restartPolicy="Always")])).ok()
    set_status(api, podIP="10.0.0.1", **status).ok()

    (row,) = api.table(PODS)["rows"]

    assert row["cells"][1:4] == cells
    assert row["cells"][5:] == ["10.0.0.1", "<none>", "<none>", "<none>"]
