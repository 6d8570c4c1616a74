"""The real kubectl and helm, as a user would run them. No controllers run on either server."""

import json
import shlex
import tempfile
from pathlib import Path

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENT,
    DEPLOYMENTS,
    POD,
    PODS,
    SERVICE,
    SERVICES,
    blur,
    config_map,
    container,
    deployment,
    given,
    names,
    ok,
    pod,
    service,
)

BATCH = "/apis/batch/v1/namespaces/{ns}"
RBAC = "/apis/rbac.authorization.k8s.io/v1/namespaces/{ns}"


def _run(api, command, *manifests):
    return api.kubectl(*shlex.split(command), stdin="\n".join(map(json.dumps, manifests)))


def _creates(api, command, path):
    _run(api, command)
    ok(api.get(path))


def _changes_a_deployment(api, *commands):
    given(api, DEPLOYMENTS, deployment())
    for command in commands:
        _run(api, command)
    api.get(DEPLOYMENT)


def _helm(api, command):
    output = api.helm(*shlex.split(command))
    blur(api, r"LAST DEPLOYED: .*", "LAST DEPLOYED: <time>")
    return output


def _chart(api, folder):
    chart = Path(folder, "web")
    with api.unrecorded():
        api.helm("create", str(chart))
    return shlex.quote(str(chart))


# Generators


def create_deployment(api):
    _creates(api, "create deployment subject --image=web:1 --replicas=2 --port=80", DEPLOYMENT)


def create_config_map_twice(api):
    for _ in range(2):
        _creates(api, "create configmap subject --from-literal=a=1 --from-literal=b=two", CONFIG_MAP)


def create_secret(api):
    _creates(
        api, "create secret generic subject --from-literal=word=example", "/api/v1/namespaces/{ns}/secrets/subject"
    )


def create_service(api):
    _creates(api, "create service nodeport subject --tcp=80:8080", SERVICE)


def create_job(api):
    _creates(api, "create job subject --image=web:1 -- echo done", f"{BATCH}/jobs/subject")


def create_cron_job_and_a_job_from_it(api):
    _creates(api, "create cronjob subject --image=web:1 '--schedule=*/5 * * * *'", f"{BATCH}/cronjobs/subject")
    _creates(api, "create job now --from=cronjob/subject", f"{BATCH}/jobs/now")


def create_role_and_binding(api):
    _creates(api, "create role subject --verb=get,list --resource=pods,deployments.apps/scale", f"{RBAC}/roles/subject")
    _creates(api, "create rolebinding subject --role=subject --user=jane", f"{RBAC}/rolebindings/subject")


def create_quota(api):
    _creates(api, "create quota subject --hard=cpu=1500m,pods=3", "/api/v1/namespaces/{ns}/resourcequotas/subject")


def create_ingress(api):
    path = "/apis/networking.k8s.io/v1/namespaces/{ns}/ingresses/subject"
    _creates(api, "create ingress subject --class=web '--rule=example.com/a*=web:80,tls=certificate'", path)


def create_disruption_budget(api):
    path = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets/subject"
    _creates(api, "create pdb subject --selector=app=web --min-available=50%", path)


def create_as_a_server_dry_run(api):
    _run(api, "create deployment subject --image=web:1 --dry-run=server -o jsonpath={.spec.strategy}")
    api.get(DEPLOYMENT)


def create_something_invalid(api):
    _run(api, "create -f -", deployment(replicas=-1))
    _run(api, "create -f -", config_map() | {"colour": "red"})
    _run(api, "create --validate=warn -f -", config_map() | {"colour": "red"})


def run_a_pod(api):
    _creates(api, "run subject --image=web:1 --restart=Never --env=A=1 --port=80", POD)


def expose_a_deployment(api):
    given(api, DEPLOYMENTS, deployment())
    _creates(api, "expose deployment subject --port=80 --target-port=8080", SERVICE)


def autoscale_a_deployment(api):
    given(api, DEPLOYMENTS, deployment())
    path = "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers/subject"
    _creates(api, "autoscale deployment subject --min=2 --max=5 --cpu=70%", path)


# Apply


def apply_twice_is_unchanged(api):
    for _ in range(2):
        _run(api, "apply -f -", deployment(), service(), config_map(data={"a": "1"}))
    api.get(DEPLOYMENT)


def apply_a_change_removes_only_what_it_applied(api):
    _run(api, "apply -f -", deployment(pod={"containers": [container(args=["a"]), container("side")]}))
    ok(api.patch(DEPLOYMENT, {"spec": {"replicas": 4}}))
    _run(
        api,
        "apply -f -",
        deployment(pod={"containers": [container("new"), container()]}, strategy={"type": "Recreate"}),
    )
    api.get(DEPLOYMENT)


def apply_adopts_an_object_with_a_warning(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    _run(api, "apply -f -", config_map(data={"b": "2"}))
    api.get(CONFIG_MAP)


def apply_with_prune(api):
    kept, dropped = (config_map(name, labels={"set": "web"}) for name in ("kept", "dropped"))
    _run(api, "apply -f -", kept, dropped, config_map("unrelated"))
    _run(api, "apply --prune -l set=web --prune-allowlist=core/v1/ConfigMap -f -", kept)
    names(api, CONFIG_MAPS)


def apply_without_overwrite_refuses_to_undo_a_change(api):
    _run(api, "apply -f -", config_map(data={"a": "1"}))
    ok(api.patch(CONFIG_MAP, {"data": {"a": "2"}}))
    _run(api, "apply --overwrite=false -f -", config_map(data={"a": "3"}))
    blur(api, r"(?s).*(conflicts with changes made from original to current).*", r"\1")
    api.get(CONFIG_MAP)


def apply_server_side_conflicts_until_forced(api):
    _run(api, "apply --server-side -f -", config_map(data={"a": "1", "b": "1"}))
    for flag in ("", "--force-conflicts"):
        _run(api, f"apply --server-side --field-manager=bob {flag} -f -", config_map(data={"a": "2", "b": "2"}))
    api.get(CONFIG_MAP)


def apply_moves_to_server_side_and_back(api):
    for flag, data in (("", {"a": "1", "b": "1"}), ("--server-side", {"a": "2", "c": "1"}), ("", {"a": "3"})):
        _run(api, f"apply {flag} -f -", config_map(data=data))
        api.get(CONFIG_MAP)


def diff_exits_with_one_on_a_difference(api):
    _run(api, "apply -f -", deployment())
    for manifest in (deployment(), deployment(replicas=2)):
        _run(api, "diff -f -", manifest)
        blur(api, r"(?m)^(diff|---|\+\+\+) .*\n", "")
        blur(api, r'resourceVersion: "\d+"', 'resourceVersion: "<version>"')


# Reading


def get_tables(api):
    given(api, DEPLOYMENTS, deployment())
    given(api, SERVICES, service(selector={"app": "web"}))
    given(api, PODS, pod())
    _run(api, "get deploy,svc,po")
    _run(api, "get deploy,svc,po -o wide")


def get_with_labels_sorting_and_chunks(api):
    given(
        api,
        CONFIG_MAPS,
        *(config_map(name, {"rank": rank}, labels={"set": api.id}) for name, rank in zip("abc", "231", strict=True)),
    )
    _run(api, f"get cm --all-namespaces -l set={api.id} --show-labels --chunk-size=2")
    _run(api, "get cm --sort-by=.data.rank -L set")


def get_as_yaml(api):
    given(api, DEPLOYMENTS, deployment())
    _run(api, "get deployment subject -o yaml")
    blur(api, r'resourceVersion: "\d+"', 'resourceVersion: "<version>"')


def get_as_name_jsonpath_and_columns(api):
    given(api, DEPLOYMENTS, deployment("one"), deployment("two", replicas=2))
    for output in (
        "name",
        "jsonpath={.items[*].spec.replicas}",
        "custom-columns=NAME:.metadata.name,POLICY:..imagePullPolicy",
    ):
        _run(api, f"get deployments -o {output}")


def get_what_is_not_there(api):
    for command in ("get pods", "get pod absent", "get pod absent --ignore-not-found", "get no-such-resource"):
        _run(api, command)


def describe_a_deployment(api):
    given(api, DEPLOYMENTS, deployment())
    _run(api, "describe deployment subject")
    blur(api, r"CreationTimestamp: .*", "CreationTimestamp: <time>")


def describe_a_service_and_a_pod(api):
    given(api, SERVICES, service(selector={"app": "web"}))
    given(api, PODS, pod())
    _run(api, "describe service/subject pod/subject")


def explain_lists_the_fields(api):
    for subject in ("configmap", "deployment.spec.strategy", "hpa.spec.behavior"):
        _run(api, f"explain {subject} --recursive")
        blur(api, r"(?s)DESCRIPTION:.*?\nFIELDS:", "FIELDS:")


def auth_whoami(api):
    _run(api, "auth whoami --as=jane --as-group=team")


def api_resources_of_a_group(api):
    _run(api, "api-resources --api-group=apps -o wide")


# Changing


def label_needs_overwrite_to_change(api):
    _changes_a_deployment(
        api, *(f"label deployment subject {change}" for change in ("a=1 b=1", "a=2", "a=2 b- --overwrite"))
    )


def annotate(api):
    _changes_a_deployment(
        api, "annotate deployment subject 'note=some words' other=1", "annotate deployment subject other-"
    )


def patch_in_each_style(api):
    _changes_a_deployment(
        api,
        """patch deployment subject -p '{"spec": {"replicas": 2}}'""",
        """patch deployment subject --type=merge -p '{"spec": {"replicas": 2}}'""",
        """patch deployment subject --type=json -p '[{"op": "add", "path": "/spec/paused", "value": true}]'""",
        """patch deployment subject --subresource=status --type=merge -p '{"status": {"replicas": 2}}'""",
    )


def set_image(api):
    _changes_a_deployment(api, "set image deployment/subject main=web:2")


def scale_with_and_without_a_precondition(api):
    _changes_a_deployment(
        api,
        *(
            f"scale deployment subject {flags}"
            for flags in (
                "--replicas=3",
                "--current-replicas=1 --replicas=4",
                "--current-replicas=3 --replicas=5",
            )
        ),
    )


def rollout_restart(api):
    _changes_a_deployment(api, "rollout restart deployment/subject", "rollout status deployment/subject --watch=false")
    blur(api, r"(?<=T\d\d:\d\d:\d\d)[+-]\d\d:\d\d$", "Z")  # kubectl writes local time


def rollout_pause_and_resume(api):
    _changes_a_deployment(api, *(f"rollout {verb} deployment/subject" for verb in ("pause", "restart", "resume")))


def replace_in_place_and_by_force(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1"}))
    for flag in ("", "--force"):
        _run(api, f"replace {flag} -f -", config_map(data={"b": "2"}))
        api.get(CONFIG_MAP)


def wait_for_a_condition(api):
    given(api, DEPLOYMENTS, deployment())
    ok(api.patch(f"{DEPLOYMENT}/status", {"status": {"conditions": [{"type": "Available", "status": "True"}]}}))
    _run(api, "wait deployment/subject --for=condition=Available")
    _run(api, "wait deployment/subject --for=jsonpath={.spec.replicas}=1")
    _run(api, "wait deployment/subject --for=condition=Progressing --timeout=0")
    _run(api, "wait deployment/absent --for=delete")


def delete_by_name_and_by_label(api):
    given(api, CONFIG_MAPS, config_map(), config_map("a", labels={"set": "x"}), config_map("b"))
    for command in (
        "delete cm subject",
        "delete cm subject",
        "delete cm -l set=x",
        "delete cm b --cascade=orphan --wait=false",
    ):
        _run(api, command)
    api.get(CONFIG_MAPS)


# Helm


def helm_install_and_uninstall(api):
    with tempfile.TemporaryDirectory() as folder:
        _helm(api, f"install web {_chart(api, folder)}")
    ok(api.get(f"{DEPLOYMENTS}/web"))
    ok(api.get(f"{SERVICES}/web"))
    _helm(api, "list --short")
    _helm(api, "uninstall web")
    for path in (DEPLOYMENTS, SERVICES, "/api/v1/namespaces/{ns}/secrets"):
        names(api, path)


def helm_upgrade_and_rollback(api):
    autoscalers = "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers"
    with tempfile.TemporaryDirectory() as folder:
        chart = _chart(api, folder)
        _helm(api, f"install web {chart} --set replicaCount=2")
        _helm(api, f"upgrade web {chart} --set image.tag=2 --set autoscaling.enabled=true")
    ok(api.get(f"{DEPLOYMENTS}/web"))
    names(api, autoscalers)
    _helm(api, "rollback web 1")
    api.get(f"{DEPLOYMENTS}/web")
    names(api, autoscalers)
    with api.unrecorded():
        history = json.loads(api.helm("history", "web", "-o", "json"))
    api.note("history", [[entry["revision"], entry["status"], entry["description"]] for entry in history])
