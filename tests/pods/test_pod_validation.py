import pytest

from support.pod_specs import PODS, TEMPLATES, container, pod, template

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
SPREAD = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
PROBE = {"tcpSocket": {"port": 80}}
APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/app"


def only_cause(reply):
    (cause,) = reply.causes
    return cause


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "a.b"}, 'name: Invalid value: "a.b": must not contain dots'),
        ({"image": ""}, "image: Required value"),
        ({"image": " x"}, 'image: Invalid value: " x": must not have leading or trailing whitespace'),
        ({"ports": [{"containerPort": 70000}]}, "ports[0].containerPort: Invalid value: 70000: must be between"),
        ({"ports": [{"containerPort": 1, "hostPort": 1}] * 2}, 'ports[1].hostPort: Duplicate value: "TCP//1"'),
        ({"env": [{"name": "a", "valueFrom": {}}]}, 'env[0].valueFrom: Invalid value: "": must specify one of'),
        (
            {"env": [{"name": "a", "valueFrom": {"fieldRef": {"fieldPath": "status.phase"}}}]},
            'env[0].valueFrom.fieldRef.fieldPath: Unsupported value: "status.phase"',
        ),
        (
            {"env": [{"name": "a", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1k"}}}]},
            'env[0].valueFrom.resourceFieldRef.divisor: Invalid value: "limits.cpu": only divisor',
        ),
        ({"envFrom": [{"secretRef": {}}]}, "envFrom[0].secretRef.name: Required value"),
        ({"volumeMounts": [{"name": "v", "mountPath": "/v"}]}, 'volumeMounts[0].name: Not found: "v"'),
        ({"volumeDevices": [{"name": "v", "devicePath": "/v"}]}, 'volumeDevices[0].name: Not found: "v"'),
        (
            {"resources": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}},
            'resources.requests: Invalid value: "2": must be less than or equal to cpu limit of 1',
        ),
        ({"resources": {"requests": {"a.io/gpu": 1}}}, "resources.limits: Required value: Limit must be set"),
        ({"resources": {"limits": {"hugepages-2Mi": "2Mi"}}}, "resources: Forbidden: HugePages require cpu or memory"),
        ({"resources": {"claims": [{"name": "gpu"}]}}, 'resources.claims[0]: Not found: "gpu"'),
        ({"resizePolicy": [{"resourceName": "cpu"}]}, "resizePolicy: Required value"),
        ({"livenessProbe": {}}, "livenessProbe: Required value: must specify a handler type"),
        ({"startupProbe": PROBE | {"successThreshold": 2}}, "startupProbe.successThreshold: Invalid value: 2"),
        ({"lifecycle": {"preStop": {"sleep": {"seconds": 31}}}}, "lifecycle.preStop.sleep: Invalid value: 31"),
        ({"securityContext": {"procMount": "Unmasked"}}, 'securityContext.procMount: Invalid value: "Unmasked"'),
        (
            {"securityContext": {"privileged": True, "allowPrivilegeEscalation": False}},
            'securityContext: Invalid value: {"Capabilities":null,"Privileged":true,"SELinuxOptions":null,',
        ),
        (
            {"securityContext": {"seccompProfile": {"type": "Localhost"}}},
            "securityContext.seccompProfile.localhostProfile: Required value",
        ),
    ],
)
def test_a_broken_container_is_refused(api, fields, cause):
    reply = api.post(PODS, pod(containers=[container(**fields)]))

    assert only_cause(reply).startswith(f"spec.containers[0].{cause}")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"emptyDir": {}, "secret": {}}, "secret: Forbidden: may not specify more than 1 volume type"),
        ({"hostPath": {"path": "/a/../b"}}, "hostPath.path: Invalid value: \"/a/../b\": must not contain '..'"),
        ({"gcePersistentDisk": {}}, "persistentDisk.pdName: Required value"),
        ({"nfs": {"server": "a", "path": "b"}}, 'nfs.path: Invalid value: "b": must be an absolute path'),
        ({"iscsi": {"targetPortal": "a", "iqn": "iqn.x"}}, 'iscsi.iqn: Invalid value: "iqn.x": must be valid format'),
        ({"fc": {"targetWWNs": ["a"]}}, "fc.lun: Required value"),
        ({"configMap": {"name": "a", "defaultMode": 644}}, "configMap.defaultMode: Invalid value: 644"),
        ({"downwardAPI": {"items": [{"path": "a"}]}}, "downwardAPI: Required value: one of fieldRef"),
        (
            {"projected": {"sources": [{"secret": {"name": "s", "items": [{"key": "k", "path": "p"}] * 2}}]}},
            'projected: Invalid value: "s": conflicting duplicate paths',
        ),
        ({"ephemeral": {}}, "ephemeral.volumeClaimTemplate: Required value"),
    ],
)
def test_a_broken_volume_is_refused(api, source, cause):
    reply = api.post(PODS, pod(volumes=[{"name": "data", **source}]))

    assert only_cause(reply).startswith(f"spec.volumes[0].{cause}")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"containers": []}, "containers: Required value"),
        ({"initContainers": [container()]}, 'initContainers[0].name: Duplicate value: "app"'),
        ({"initContainers": [container("init", readinessProbe=PROBE)]}, "initContainers[0].readinessProbe: Forbidden"),
        ({"ephemeralContainers": [container("debug")]}, "ephemeralContainers: Forbidden"),
        ({"dnsPolicy": "None"}, "dnsConfig: Required value"),
        ({"hostAliases": [{"ip": "x"}]}, 'hostAliases[0].ip: Invalid value: "x"'),
        ({"hostUsers": False, "hostPID": True}, "HostPID: Forbidden: when `hostUsers` is false"),
        ({"os": {"name": "windows"}, "securityContext": {"fsGroup": 0}}, "securityContext.fsGroup: Forbidden"),
        ({"securityContext": {"windowsOptions": {"hostProcess": True}}}, "hostNetwork: Invalid value: false"),
        (
            {"hostNetwork": True, "securityContext": {"sysctls": [{"name": "net/core/somaxconn"}]}},
            'securityContext.sysctls[0].name: Invalid value: "net/core/somaxconn": may not be specified',
        ),
        ({"securityContext": {"seLinuxChangePolicy": "MountOption"}}, "securityContext.seLinuxChangePolicy: Unsup"),
        ({"tolerations": [{"key": "a", "tolerationSeconds": 1}]}, 'tolerations[0].effect: Invalid value: ""'),
        ({"schedulingGates": [{"name": "a"}] * 2}, 'schedulingGates[1]: Duplicate value: "a"'),
        ({"affinity": {"nodeAffinity": {REQUIRED: {}}}}, f"affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms: Req"),
        (
            {"affinity": {"podAffinity": {REQUIRED: [{"topologyKey": "a", "matchLabelKeys": ["a"]}]}}},
            f"affinity.podAffinity.{REQUIRED}[0].matchLabelKeys: Forbidden",
        ),
        ({"topologySpreadConstraints": [SPREAD] * 2}, "topologySpreadConstraints[0].{topologyKey, whenUnsatisfiable}"),
        (
            {
                "resources": {"requests": {"cpu": 1}},
                "containers": [container(resources={"requests": {"cpu": 2}})],
            },
            'resources.requests[cpu]: Invalid value: "1": must be greater than or equal to aggregate container',
        ),
    ],
)
def test_pods_and_templates_share_the_rules_of_the_spec(api, spec, cause):
    assert only_cause(api.post(PODS, pod(**spec))).startswith(f"spec.{cause}")
    assert only_cause(api.post(TEMPLATES, template(**spec))).startswith(f"template.spec.{cause}")


@pytest.mark.parametrize(
    ("key", "value", "detail"),
    [
        ("controller.kubernetes.io/pod-deletion-cost", "+1", "must be a 32bit integer"),
        ("kubernetes.io/config.mirror", "x", "must set spec.nodeName if mirror pod annotation is set"),
        ("seccomp.security.alpha.kubernetes.io/pod", "x", "must be a valid seccomp profile"),
        ("scheduler.alpha.kubernetes.io/tolerations", '[{"key": "a", "effect": "x"}]', '"NoExecute"'),
        (APP_ARMOR, "x", 'invalid AppArmor profile name: "x"'),
    ],
)
def test_a_broken_annotation_is_refused(api, key, value, detail):
    assert only_cause(api.post(PODS, pod(annotations={key: value}))).endswith(detail)


@pytest.mark.parametrize("text", ["[", "7", '[{"key": 7}]'])
def test_unreadable_tolerations_in_an_annotation_are_refused(api, text):
    reply = api.post(PODS, pod(annotations={"scheduler.alpha.kubernetes.io/tolerations": text}))

    assert only_cause(reply).startswith("metadata.annotations: Invalid value")


def test_an_app_armor_annotation_must_agree_with_the_field(api):
    context = {"appArmorProfile": {"type": "RuntimeDefault"}}
    reply = api.post(PODS, pod(annotations={APP_ARMOR: "x"}, securityContext=context))

    assert reply.causes[-1].endswith("apparmor type in annotation and field must match")


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        ({"nodeSelector": {"beta.kubernetes.io/os": "linux"}}, "deprecated since v1.14"),
        ({"topologySpreadConstraints": [SPREAD]}, "a null labelSelector results in matching no pod"),
        ({"imagePullSecrets": [{"name": "a"}] * 2}, 'duplicate name "a"'),
        ({"volumes": [{"name": "v", "gitRepo": {"repository": "a"}}]}, "disabled by default in v1.33+"),
        (
            {
                "volumes": [
                    {
                        "name": "v",
                        "secret": {
                            "secretName": "s",
                            "items": [{"key": "k", "path": "a/b"}, {"key": "k", "path": "a"}],
                        },
                    }
                ]
            },
            'volume "v" (Secret "s"): overlapping paths: "a" with "a/b"',
        ),
        ({"containers": [container(env=[{"name": "a"}] * 2)]}, 'hides previous definition of "a"'),
        ({"containers": [container(ports=[{"containerPort": 1}] * 2)]}, "duplicate port definition"),
        ({"containers": [container(resources={"requests": {"memory": "1m"}})]}, 'fractional byte value "1m"'),
        ({"dnsConfig": {"nameservers": ["010.0.0.1"]}}, "non-standard IP address"),
    ],
)
def test_pods_and_templates_warn(api, spec, warning):
    for reply in api.post(PODS, pod(**spec)), api.post(TEMPLATES, template(**spec)):
        reply.ok()
        assert [warning in text for text in reply.warnings] == [True]
