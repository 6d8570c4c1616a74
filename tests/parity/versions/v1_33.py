"""1.33 as it comes: its gates, and what 1.34 changed without one."""

from ..scenarios import Choices
from ..suites._samples import prepare, sample, submit
from ._gates_of_1_34 import SCENARIOS, pod

CLUSTER = Choices("1.33")


def templates_have_a_null_creation_time(api):
    for kind in ("deployment", "statefulset", "cronjob"):
        submit(api, sample(api, kind))


def later_fields_and_kinds_are_unknown(api):
    submit(api, pod(api, hostnameOverride="a"), dryRun="All")
    for path in ("/apis/resource.k8s.io/v1", "/apis/storage.k8s.io/v1/volumeattributesclasses"):
        with api.unrecorded():
            code = api.get(path).code
        api.note(path, code)


def restart_policies_of_containers_are_refused(api):
    submit(api, pod(api, {"restartPolicy": "Never"}))
    submit(api, pod(api, initContainers=[{"name": "init", "image": "a", "restartPolicy": "Never"}]))


def app_armor_is_copied_to_annotations(api):
    submit(api, pod(api, securityContext={"appArmorProfile": {"type": "Localhost", "localhostProfile": "a"}}))


def memory_limits_only_grow(api):
    path = prepare(api, pod(api, {"resources": {"limits": {"memory": "2Gi"}, "requests": {"memory": "1Mi"}}}))
    for limit in ("1Gi", "3Gi"):
        container = {"name": "web", "resources": {"limits": {"memory": limit}}}
        api.patch(f"{path}/resize", {"spec": {"containers": [container]}}, "strategic")


def less_is_checked(api):
    submit(api, sample(api, "statefulset", spec={"template": {"spec": {"containers": [{"name": "NO"}]}}}))
    scaled = {"scaleTargetRef": {"apiVersion": "v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 2}
    api.post(
        "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers", {"metadata": {"name": "a"}, "spec": scaled}
    )
    submit(api, sample(api, "service", spec={"clusterIP": "None", "sessionAffinity": "ClientIP"}))


def values_print_as_in_go(api):
    submit(api, sample(api, "deployment", spec={"selector": {"matchLabels": {"other": "a"}}}))
    submit(api, pod(api, os={"name": ""}))


def probes_may_name_a_host_at_the_baseline(api):
    with api.unrecorded():
        api.patch(
            "/api/v1/namespaces/{ns}", {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}}
        )
    submit(api, pod(api, {"livenessProbe": {"tcpSocket": {"host": "127.0.0.1", "port": 80}}}))


def semver_cannot_be_written_yet(api):
    validations = [{"expression": "isSemver('1.2.3')"}]
    submit(api, sample(api, "validatingadmissionpolicy", spec={"validations": validations}), dryRun="All")


def flow_schemas_for_old_locks(api):
    for name in ("endpoint-controller", "workload-leader-election"):
        with api.unrecorded():
            spec = api.get(f"/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas/{name}")["spec"]
        api.note(name, spec)


def generated(rng):
    return SCENARIOS
