"""Random histories of several managers applying, updating and patching one object."""

import copy

MANAGERS = ["alice", "bob", "carol"]


def _some(rng, choices, chance=0.4):
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < chance}


def _metadata(rng):
    return {
        "name": "subject",
        **_some(
            rng,
            {
                "labels": [{"a": "1"}, {"a": "2", "b": "1"}, {"example.com/c": "1"}],
                "annotations": [{"note": "x"}, {"note": "y", "other": "z"}],
                "finalizers": [["example.com/a"], ["example.com/b", "example.com/a"]],
            },
            0.3,
        ),
    }


def _container(rng, name):
    return {
        "name": name,
        "image": rng.choice(["web:1", "web:1", "web:2"]),
        **_some(
            rng,
            {
                "args": [["a"], ["a", "b"]],
                "env": [[{"name": key, "value": rng.choice("12")} for key in rng.sample("ABC", 2)]],
                "ports": [[{"containerPort": 80}], [{"containerPort": 53, "protocol": "UDP"}, {"containerPort": 53}]],
                "resources": [{"limits": {"cpu": "1"}}, {"limits": {"cpu": "1000m", "memory": "1Gi"}}, {}],
                "securityContext": [{"runAsUser": 0}, {"runAsNonRoot": True}],
            },
            0.3,
        ),
    }


def _deployment(rng):
    pod = {
        "containers": [_container(rng, name) for name in rng.sample(["main", "side", "log"], rng.randint(1, 3))],
        **_some(
            rng,
            {
                "nodeSelector": [{"disk": "ssd"}, {"zone": "a"}],
                "tolerations": [[{"operator": "Exists"}], [{"key": "k", "value": "v"}]],
                "volumes": [[{"name": "v", "emptyDir": {}}], [{"name": "w", "configMap": {"name": "c"}}]],
            },
            0.25,
        ),
    }
    spec = {
        "selector": {"matchLabels": {"app": "web"}},
        "template": {"metadata": {"labels": {"app": "web"}}, "spec": pod},
        **_some(rng, {"replicas": [0, 1, 3], "minReadySeconds": [0, 5], "paused": [True, False]}, 0.3),
    }
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": _metadata(rng), "spec": spec}


def _config_map(rng):
    data = _some(rng, {"a": ["1", "2"], "b": ["1", "2"], "c.d": ["", "x"]}, 0.6)
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": _metadata(rng), "data": data}


def _service(rng):
    ports = [
        {"name": "http", "port": 80, **_some(rng, {"targetPort": [8080, "web"]})},
        {"name": "dns", "port": 53, "protocol": "UDP"},
        {"name": "dns-tcp", "port": 53, "protocol": "TCP"},
    ]
    optional = {"selector": [{"app": "a"}, {"app": "a", "tier": "b"}], "sessionAffinity": ["None", "ClientIP"]}
    spec = {"ports": rng.sample(ports, rng.randint(1, 3)), **_some(rng, optional)}
    return {"apiVersion": "v1", "kind": "Service", "metadata": _metadata(rng), "spec": spec}


def _autoscaler(rng):
    version = rng.choice(["v1", "v2"])
    cpu = rng.choice([50, 80])
    metric = {
        "type": "Resource",
        "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": cpu}},
    }
    optional = {"targetCPUUtilizationPercentage": [cpu]} if version == "v1" else {"metrics": [[metric]]}
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "maxReplicas": rng.choice([5, 5, 9]),
        **_some(rng, {"minReplicas": [1, 2], **optional}, 0.5),
    }
    return {
        "apiVersion": f"autoscaling/{version}",
        "kind": "HorizontalPodAutoscaler",
        "metadata": _metadata(rng),
        "spec": spec,
    }


KINDS = {
    "deployments": (_deployment, [{"replicas": 2}, {"replicas": 2, "readyReplicas": 1}]),
    "configmaps": (_config_map, []),
    "services": (_service, [{"loadBalancer": {}}]),
    "horizontalpodautoscalers": (
        _autoscaler,
        [{"currentReplicas": 1, "desiredReplicas": 2}, {"currentReplicas": 2, "desiredReplicas": 2}],
    ),
}


def _history(rng, plural):
    make, statuses = KINDS[plural]
    actions = (
        ["apply"] * 4 + ["force"] * 3 + ["merge", "strategic", "put", "release"] + (["status"] if statuses else [])
    )
    steps = [("apply", "alice", make(rng))]
    for _ in range(rng.randint(3, 7)):
        action, body = rng.choice(actions), make(rng)
        if statuses and (action == "status" or rng.random() < 0.15):
            body["status"] = rng.choice(statuses)
        if action == "release":
            body = {"apiVersion": body["apiVersion"], "kind": body["kind"], "metadata": {"name": "subject"}}
        steps.append((action, rng.choice(MANAGERS), body))

    def scenario(api):
        for action, manager, body in copy.deepcopy(steps):
            root = "/api/v1" if body["apiVersion"] == "v1" else f"/apis/{body['apiVersion']}"
            path = f"{root}/namespaces/{{ns}}/{plural}/subject"
            if action in ("merge", "strategic"):
                api.patch(path, body, action, fieldManager=manager)
            elif action == "put":
                api.put(path, body, fieldManager=manager)
            elif action == "status":
                api.apply(f"{path}/status", body, manager, force=True)
            else:
                api.apply(path, body, manager, force=action == "force")

    return scenario


def generated(rng):
    for plural in KINDS:
        for number in range(60):
            yield f"{plural}-{number}", _history(rng, plural)
