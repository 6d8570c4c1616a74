"""The field specs that hold without any `configurations:`.

A kind is written `Kind`, `group//Kind` or `group/version/Kind`, and `*` is every kind. In a path, `{a,b}` stands for
both, and a final `+` means `create`.
"""

import re
from collections.abc import Iterator
from functools import cache

from .configuration import Configuration, NameReference
from .fieldspec import FieldSpec

T = "spec/template"
J = "spec/jobTemplate"
RBAC = "rbac.authorization.k8s.io/"
ADMISSION = "admissionregistration.k8s.io/"
CONTAINERS = "{containers,initContainers}"
POD_SPECS = {"Pod": "spec", "PodTemplate": "template/spec", "CronJob": f"{J}/{T}/spec"}
WORKLOADS = "Deployment StatefulSet DaemonSet Job CronJob"
AFFINITY_TERMS = (
    "affinity/{podAffinity,podAntiAffinity}/{requiredDuringSchedulingIgnoredDuringExecution,"
    "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm}"
)

Table = list[tuple[str, str]]  # kinds, and their path


def _in_pods(kinds: str, *paths: str) -> Table:
    pod_specs = {kind: POD_SPECS.get(kind.rpartition("/")[2], f"{T}/spec") for kind in kinds.split()}
    return [(kind, f"{pod_spec}/{path}") for kind, pod_spec in pod_specs.items() for path in paths]


def _in_metadata(field: str, stateful_set: str) -> Table:
    return [
        ("*", f"metadata/{field}+"),
        (
            f"/v1/ReplicationController Deployment ReplicaSet DaemonSet {stateful_set} batch//Job",
            f"{T}/metadata/{field}+",
        ),
        ("batch//CronJob", f"{{{J},{J}/{T}}}/metadata/{field}+"),
    ]


def _used_by_pods(kind: str, *paths: str) -> Table:
    environment = f"{CONTAINERS}/{{env/valueFrom/{kind}KeyRef,envFrom/{kind}Ref}}/name"
    pods = f"/v1/Pod PodTemplate ReplicaSet {WORKLOADS}"
    return [
        *_in_pods(pods, *paths, environment, f"volumes/projected/sources/{kind}/name"),
        ("Role ClusterRole", "rules/resourceNames"),
    ]


TEMPLATE_LABELS = [
    *_in_metadata("labels", "apps//StatefulSet"),
    ("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels+"),
]
LISTS: dict[str, Table] = {
    "namePrefix": [("*", "metadata/name")],
    "nameSuffix": [("*", "metadata/name")],
    "namespace": [
        ("Namespace", "metadata/name+"),
        ("apiregistration.k8s.io//APIService", "spec/service/namespace+"),
        ("apiextensions.k8s.io//CustomResourceDefinition", "spec/conversion/webhook/clientConfig/service/namespace"),
    ],
    "commonAnnotations": _in_metadata("annotations", "StatefulSet"),
    "templateLabels": TEMPLATE_LABELS,
    "commonLabels": [
        *TEMPLATE_LABELS,
        ("/v1/Service /v1/ReplicationController", "spec/selector+"),
        ("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels+"),
        ("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels"),
        ("batch//CronJob", f"{J}/spec/selector/matchLabels"),
        ("networking.k8s.io//NetworkPolicy", "{spec,spec/ingress/from,spec/egress/to}/podSelector/matchLabels"),
        *_in_pods(
            "apps//Deployment apps//StatefulSet",
            "topologySpreadConstraints/labelSelector/matchLabels",
            f"{AFFINITY_TERMS}/labelSelector/matchLabels",
        ),
    ],
    "images": [("*", f"{{spec,{T}/spec}}/{{containers[]/image,initContainers[]/image,volumes[]/image/reference}}+")],
    "replicas": [("Deployment ReplicaSet StatefulSet ReplicationController", "spec/replicas+")],
    "varReference": [
        *_in_pods(f"Pod ReplicaSet {WORKLOADS}", f"{CONTAINERS}/{{args,command,env/value,volumeMounts/mountPath}}"),
        *_in_pods("Pod ReplicaSet Deployment DaemonSet Job", "volumes/nfs/server"),
        ("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
        ("PersistentVolume", "spec/nfs/server"),
        ("CronJob", f"{J}/{T}/volumes/nfs/server"),  # kustomize leaves out the pod's `spec`
        ("Deployment", f"{T}/metadata/annotations"),
        ("Ingress", "spec/{rules/host,tls/hosts,tls/secretName}"),
        ("Service", "spec/ports/{port,targetPort}"),
        ("*", "metadata/{labels,annotations}"),
    ],
}
RUNS_PODS = f"Pod ReplicationController {WORKLOADS}"
REFERENCES: dict[str, Table] = {
    "Deployment ReplicaSet StatefulSet ReplicationController": [
        ("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")
    ],
    "/v1/ConfigMap": [
        *_used_by_pods("configMap", "volumes/configMap/name"),
        ("Node", "spec/configSource/configMap"),
        ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap"),
    ],
    "/v1/Secret": [
        *_used_by_pods("secret", "volumes/secret/secretName", "imagePullSecrets/name"),
        ("ServiceAccount", "imagePullSecrets/name"),
        ("Ingress", "spec/tls/secretName"),
        ("Ingress", r"metadata/annotations/{,nginx.}ingress.kubernetes.io\/auth-secret"),
        ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret"),
        ("StorageClass", "parameters/{secretName,adminSecretName,userSecretName,secretRef}"),
        ("PersistentVolume", "spec/azureFile/secretName"),
        *_in_pods("serving.knative.dev/v1/Service", "containers/env/valueFrom/secretKeyRef/name"),
    ],
    "/v1/Service": [
        ("apps//StatefulSet", "spec/serviceName"),
        ("Ingress", "spec/{rules/http/paths/backend,defaultBackend}/service/name"),
        ("Ingress", "spec/{rules/http/paths/backend,backend}/serviceName"),
        ("apiregistration.k8s.io//APIService", "spec/service/name"),
        (f"{ADMISSION}/{{Mutating,Validating}}WebhookConfiguration", "webhooks/clientConfig/service"),
    ],
    "/v1/ServiceAccount": [*_in_pods(RUNS_PODS, "serviceAccountName"), (f"{RBAC}/{{,Cluster}}RoleBinding", "subjects")],
    "/v1/PersistentVolumeClaim": _in_pods(RUNS_PODS, "volumes/persistentVolumeClaim/claimName"),
    "scheduling.k8s.io/v1/PriorityClass": _in_pods(RUNS_PODS, "priorityClassName"),
    f"{RBAC}/Role": [(f"{RBAC}/RoleBinding", "roleRef/name")],
    f"{RBAC}/ClusterRole": [(f"{RBAC}/{{,Cluster}}RoleBinding", "roleRef/name")],
    "/v1/PersistentVolume": [("PersistentVolumeClaim", "spec/volumeName"), ("ClusterRole", "rules/resourceNames")],
    "storage.k8s.io/v1/StorageClass": [
        ("PersistentVolume PersistentVolumeClaim", "spec/storageClassName"),
        ("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName"),
    ],
    f"{ADMISSION}/ValidatingAdmissionPolicy": [(f"{ADMISSION}/ValidatingAdmissionPolicyBinding", "spec/policyName")],
}


@cache
def default_configuration() -> Configuration:
    references = [
        NameReference(**gvk, field_specs=_specs(table)) for kinds, table in REFERENCES.items() for gvk in _kinds(kinds)
    ]
    lists = {name: _specs(table) for name, table in LISTS.items()}
    return Configuration().merge(Configuration.parse({**lists, "nameReference": references}))


def _specs(table: Table) -> list[FieldSpec]:
    return [
        FieldSpec(**gvk, path=path, create=paths.endswith("+"))
        for kinds, paths in table
        for gvk in _kinds(kinds)
        for path in _alternatives(paths.removesuffix("+"))
    ]


def _kinds(kinds: str) -> Iterator[dict[str, str]]:
    for word in kinds.split():
        for kind in _alternatives(word.replace("*", "")):
            yield dict(zip(("kind", "version", "group"), reversed(kind.split("/")), strict=False))


def _alternatives(text: str) -> list[str]:
    braces = re.search(r"\{(.*?)\}", text)
    if not braces:
        return [text]
    endings = _alternatives(text[braces.end() :])
    return [text[: braces.start()] + choice + ending for choice in braces[1].split(",") for ending in endings]
