import json
from xml.etree import ElementTree

import pytest

from support.constraints import LABELLED, config, constraint, rego_rule
from support.docs import run_page
from support.files import write_files
from support.objects import config_map, widget, widget_definition
from support.programs import kubesim, require
from support.webhook_server import WebhookServer, deny
from support.workloads import pod, template, workload

ADMISSION = "admissionregistration.k8s.io/v1"
BROKEN = """\
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replica: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: web:1
        imagePulPolicy: Always
        ports:
        - containerPort: 80
        - containerPort: 70000
---
kind: [
---
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: numbers}
  data:
    a.b: "1"
    a.b.c: 2
- apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: old}
"""


def check(folder, files, *arguments, stdin=""):
    write_files(folder, files)
    done = kubesim("check", *arguments, "--output", "json", cwd=folder, stdin=stdin)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (not report["passed"]) and "Traceback" not in done.stderr
    return report


def verdicts(folder, objects, *arguments):
    report = check(folder, {"all.yaml": objects}, "all.yaml", *arguments)
    return sorted((finding["name"], finding["severity"], finding["reason"]) for finding in report["findings"])


def thing(api_version, kind, name, namespace=None, annotations=None, **fields):
    meta = {"name": name, "namespace": namespace, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in meta.items() if v}, **fields}


def needing(secret, **spec):
    return template(container={"envFrom": [{"secretRef": {"name": secret}}]}, **spec)


def job(name, pods, hook=None):
    pods["spec"]["restartPolicy"] = "Never"
    return thing("batch/v1", "Job", name, annotations=hook and {"helm.sh/hook": hook}, spec={"template": pods})


def policy(name, resource, expression, action="Deny", parameters=None):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resource]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}
    binding = {"policyName": name, "validationActions": [action]}
    if parameters:
        spec["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
        binding["paramRef"] = parameters | {"parameterNotFoundAction": "Deny"}
    return [
        thing(ADMISSION, "ValidatingAdmissionPolicyBinding", name, spec=binding),
        thing(ADMISSION, "ValidatingAdmissionPolicy", name, spec=spec),
    ]


def webhook(name, client_config):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["secrets"]}
    hook = {"name": f"{name}.example.com", "clientConfig": client_config, "rules": [rule], "sideEffects": "None"}
    hooks = [hook | {"admissionReviewVersions": ["v1"]}]
    return thing(ADMISSION, "ValidatingWebhookConfiguration", name, webhooks=hooks)


def test_the_page(tmp_path):
    run_page("docs/check.md", tmp_path)


@pytest.mark.parametrize("saved", [BROKEN.encode(), BROKEN.replace("\n", "\r\n").encode("utf-16")], ids=["", "windows"])
def test_every_fault_is_reported_at_its_line(tmp_path, saved):
    (tmp_path / "a.yaml").write_bytes(saved)
    findings = check(tmp_path, {}, "a.yaml", "gone.yaml")["findings"]
    assert [(finding["file"], finding["line"], finding["reason"]) for finding in findings] == [
        ("a.yaml", 7, "UnknownField"),
        ("a.yaml", 16, "UnknownField"),
        ("a.yaml", 19, "Invalid"),
        ("a.yaml", 22, "Unreadable"),
        ("a.yaml", 31, "Invalid"),
        ("a.yaml", 32, "UnknownKind"),
        ("gone.yaml", None, "Unreadable"),
    ]
    assert findings[0]["source"] == "shop/templates/web.yaml"
    assert findings[5]["message"].endswith("it is served in policy/v1")


def test_a_kustomization_is_traced_to_the_files_that_it_read(tmp_path):
    patch = workload("Deployment", template(container={"name": "first"}))
    files = {
        "base/kustomization.yaml": {"resources": ["web.yaml"]},
        "base/web.yaml": BROKEN.partition("---")[0],
        "prod/kustomization.yaml": {"resources": ["../base"], "namePrefix": "p-", "patches": [{"path": "patch.yaml"}]},
        "prod/patch.yaml": patch,
    }
    last = check(tmp_path, files, "prod")["findings"][-1]
    assert last["field"] == "spec.template.spec.containers[1].ports[1].containerPort"
    assert (last["name"], last["file"], last["line"]) == ("p-web", "base/web.yaml", 19)


def test_definitions_namespaces_and_policies_count_wherever_they_stand(tmp_path):
    limits = {"name": "limits", "namespace": "rules"}
    objects = [
        widget("fine"),
        widget("huge"),
        pod("lost") | {"metadata": {"name": "lost", "namespace": "nowhere"}},
        workload("Deployment", name="warned"),
        thing("v1", "ConfigMap", "limits", "rules", data={"banned": "huge"}),
        thing("v1", "Namespace", "rules"),
        thing("v1", "Namespace", "temp"),
        thing("v1", "Secret", "inside", "temp"),
        *policy("size", "widgets", "object.metadata.name != params.data.banned", "Deny", limits),
        *policy("spaces", "namespaces", "object.metadata.name != 'temp'"),
        *policy("pods", "pods", "object.metadata.name == 'lost'", "Warn"),
        widget_definition(),
    ]
    assert verdicts(tmp_path, objects) == [
        ("huge", "error", "Invalid"),
        ("lost", "error", "NotFound"),
        ("temp", "error", "Invalid"),
        ("warned", "warning", "Warning"),
    ]


@pytest.mark.parametrize("flag", ["", "--import"])
def test_constraints_judge_the_set_that_brings_them(tmp_path, flag):
    policies = [
        constraint(),
        constraint("teams", parameters={"label": "team"}),
        constraint("pods", of="Pod"),
        constraint("spaces", of="Namespace", enforcementAction="warn"),
        LABELLED,
    ]
    files = {"app.yaml": [config_map("a"), workload("Deployment"), thing("v1", "Namespace", "b")], "p.yaml": policies}
    findings = check(tmp_path, files, "app.yaml", *flag.split(), "p.yaml")["findings"]
    assert [(found["name"], found["severity"], found["message"].rpartition("[")[2]) for found in findings] == [
        ("a", "error", "owned] needs owner"),
        ("a", "error", "teams] needs team"),
        ("web", "error", "pods] needs owner"),
        ("b", "warning", "spaces] needs owner"),
    ]


def test_rego_judges_each_object_and_may_look_at_the_others(tmp_path):
    require("opa")
    sync = {"syncOnly": [{"group": "", "version": "v1", "kind": "ConfigMap"}]}
    twin = """other := data.inventory.namespace[_].v1.ConfigMap[name]
    name != input.review.name; other.data.id == input.review.object.data.id; msg := concat(" ", ["same as", name])"""
    policies = [*config(sync=sync), rego_rule(twin), constraint(kind="Rule")]
    objects = [thing("v1", "ConfigMap", name, data={"id": name[0]}) for name in ("a1", "b1", "a2")]
    (found,) = check(tmp_path, {"app.yaml": objects, "p.yaml": policies}, "app.yaml", "p.yaml")["findings"]
    assert (found["name"], found["severity"], found["message"][-10:]) == ("a2", "error", "same as a1")


def test_rego_that_does_not_compile_is_a_warning(tmp_path):
    require("opa")
    assert [verdict[:2] for verdict in verdicts(tmp_path, [rego_rule("msg := nonsense(1)")])] == [("rule", "warning")]


def test_only_strict_fails_on_a_warning(tmp_path):
    files = {"twice.yaml": [config_map("a"), config_map("a")]}
    assert check(tmp_path, files, ".")["passed"] and not check(tmp_path, files, ".", "--strict")["passed"]


def test_what_is_accepted_and_never_comes_up(tmp_path):
    slow = template("slow", container={"readinessProbe": {"exec": {"command": ["x"]}, "initialDelaySeconds": 60}})
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": "ssd"}
    schedule = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": job("", needing("key"))["spec"]}}
    small = {"metadata": {"name": "over-quota", "namespace": "small"}}
    objects = [
        workload("Deployment", name="fine"),
        workload("Deployment", needing("key"), "no-secret", replicas=3),
        workload("Deployment", template(nodeSelector={"gpu": "yes"}), "no-node"),
        workload("DaemonSet", template(serviceAccountName="absent"), "no-account"),
        workload("Deployment", template(image="Web:1"), "bad-image"),
        workload("StatefulSet", name="no-class", volumeClaimTemplates=[{"metadata": {"name": "d"}, "spec": claim}]),
        workload("StatefulSet", slow, replicas=3) | small,
        pod("no-claim", volumes=[{"name": "d", "persistentVolumeClaim": {"claimName": "absent"}}]),
        pod("gated", schedulingGates=[{"name": "example.com/later"}]),
        thing("batch/v1", "CronJob", "yearly", spec=schedule),
        thing("v1", "ResourceQuota", "two", "small", spec={"hard": {"pods": "2"}}),
    ]
    assert verdicts(tmp_path, [*objects, thing("v1", "Namespace", "small")]) == [
        ("bad-image", "error", "InvalidImageName"),
        ("gated", "warning", "NotScheduled"),
        ("no-account", "error", "FailedCreate"),
        ("no-claim", "error", "MissingPersistentVolumeClaim"),
        ("no-class", "error", "UnboundClaim"),
        ("no-node", "error", "FailedScheduling"),
        ("no-secret", "error", "MissingSecret"),
        ("over-quota", "error", "FailedCreate"),
        ("yearly", "error", "MissingSecret"),
    ]


def test_helm_hooks_and_the_secrets_that_jobs_make(tmp_path):
    rbac, early = "rbac.authorization.k8s.io/v1", {"helm.sh/hook": "pre-install"}
    rule = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["create"]}
    grant = {"roleRef": {"kind": "Role", "name": "maker"}, "subjects": [{"kind": "ServiceAccount", "name": "maker"}]}
    maker = template(container={"args": ["--secret-name=tls"]}, serviceAccountName="maker")
    objects = [
        workload("Deployment", needing("tls"), "named"),
        workload("Deployment", needing("other"), "unnamed"),
        thing("v1", "Secret", "database"),
        job("too-early", needing("database"), "pre-install"),
        job("in-time", needing("database"), "post-install"),
        job("certificates", maker, "pre-install,pre-upgrade"),
        job("certificates", template(), "pre-delete"),
        thing("v1", "ServiceAccount", "maker", annotations=early),
        thing(rbac, "Role", "maker", annotations=early, rules=[rule]),
        thing(rbac, "RoleBinding", "maker", annotations=early, **grant),
    ]
    assert verdicts(tmp_path, objects) == [
        ("named", "note", "MadeLater"),
        ("too-early", "warning", "MissingSecret"),
        ("unnamed", "warning", "MissingSecret"),
    ]


def test_a_webhook_is_called_only_when_asked_for(tmp_path):
    with WebhookServer() as server:
        by_url = webhook("url", server.client_config(deny()))
        unmapped = webhook("service", {"service": {"namespace": "default", "name": "hook"}})
        files = {"all.yaml": [thing("v1", "Secret", "a"), by_url, unmapped]}
        report = check(tmp_path, files, "all.yaml", "--strict")
        assert report["passed"] and len(report["skippedWebhooks"]) == 2 and not server.requests
        report = check(tmp_path, files, "all.yaml", "--call-urls")
        assert "denied the request" in report["findings"][0]["message"] and len(report["skippedWebhooks"]) == 1


def test_an_import_shows_immutable_fields_and_conflicts(tmp_path, kube):
    kube.apply([workload("Deployment", needing("unseen")), thing("v1", "Secret", "unseen")], manager="kubectl")
    kube.apply(
        [thing("v1", "ConfigMap", "owned", data={"size": "1"}), thing("v1", "Secret", "typed")], manager="operator"
    )
    kube.settle()
    dumped = [
        *kube.list("deployments"),
        *kube.list("pods"),
        kube.get("configmap", "owned"),
        kube.get("secret", "typed"),
    ]
    write_files(tmp_path, {"dump.yaml": dumped})
    objects = [
        workload("Deployment", needing("unseen", image="web:2")),
        thing("v1", "ConfigMap", "owned", data={"size": "2"}),
        thing("v1", "Secret", "typed", type="example.com/other"),
    ]
    flags = ("--import", "dump.yaml")
    assert verdicts(tmp_path, objects[:2], *flags) == [("owned", "error", "Conflict")]
    assert verdicts(tmp_path, objects, *flags, "--force-conflicts") == [("typed", "error", "Invalid")]


def test_client_side_has_no_conflicts_but_keeps_the_object_in_an_annotation(tmp_path, bare):
    owned = thing("v1", "ConfigMap", "owned", data={"size": "1"})
    bare.apply(owned, manager="operator")
    write_files(tmp_path, {"dump.yaml": [bare.get("configmap", "owned")]})
    objects = [
        owned | {"data": {"size": "2"}},
        thing("v1", "ConfigMap", "large", data={"text": "x" * 300_000}),
        thing("v1", "ConfigMap", "typo", date={}),
    ]
    flags, typo = ("--import", "dump.yaml"), ("typo", "error", "UnknownField")
    assert verdicts(tmp_path, objects, *flags) == [("owned", "error", "Conflict"), typo]
    assert verdicts(tmp_path, objects, *flags, "--client-side") == [("large", "error", "Invalid"), typo]


def test_text_from_manifests_stays_text(tmp_path):
    name, file = "a\n::error::b\x1b[2J</failure>%0A", "::x,line=9.json"
    write_files(tmp_path, {file: json.dumps(config_map(name))})
    text, github, junit = (
        kubesim("check", file, "-o", form, cwd=tmp_path).stdout for form in ("text", "github", "junit")
    )
    assert text.startswith("./::x") and text.count("\n") == github.count("\n") == 2 and "\x1b" not in text + github
    assert github.startswith("::error file=%3A%3Ax%2Cline=9.json,line=1,title=BadRequest::ConfigMap a%0A::error::b")
    assert "%250A" in github
    assert "</failure>" in ElementTree.fromstring(junit).find("testsuite/testcase/failure").text


def test_odd_objects_are_findings(tmp_path):
    odd = [[], {"a": 1}, 7, True]
    objects = [{"apiVersion": "v1", "kind": "Namespace"}, {"apiVersion": "a/b/c", "kind": "Pod"}]
    objects += (thing("v1", "Pod", value or "a", spec=value) for value in odd)
    objects += (thing("v1", "Secret", "a", value) for value in (*odd[1:], "No_Name"))
    objects += (thing(ADMISSION, "ValidatingAdmissionPolicyBinding", "a", spec={"policyName": value}) for value in odd)
    report = check(tmp_path, {}, "-", stdin="".join(map(json.dumps, objects)).replace("}{", "}\n{"))
    errors = {finding["line"] for finding in report["findings"] if finding["severity"] == "error"}
    assert errors == set(range(1, len(objects) + 1))
