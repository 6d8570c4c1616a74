"""Manifests and summaries for scenarios about controllers. Only settled states are recorded."""

CORE, APPS, BATCH = "/api/v1/namespaces/{ns}", "/apis/apps/v1/namespaces/{ns}", "/apis/batch/v1/namespaces/{ns}"
SELECTOR = {"matchLabels": {"app": "web"}}


def template(image="web:1", outcome=None, **spec):
    metadata = {"labels": {"app": "web"}, **({"annotations": {"kubesim/outcome": outcome}} if outcome else {})}
    container = {"name": "web", "image": image, "ports": [{"name": "http", "containerPort": 8080}]}
    return {"metadata": metadata, "spec": {"containers": [container], **spec}}


def create(api, path, name="web", **fields):
    with api.unrecorded():
        api.until(lambda: api.get(f"{CORE}/serviceaccounts/default").code == 200, 60)
        reply = api.post(path, {"metadata": {"name": name, **fields.pop("metadata", {})}, **fields})
    assert reply.code == 201, reply.body
    return reply


def workload(api, plural, pod=None, **spec):
    return create(api, f"{APPS}/{plural}", spec={"selector": SELECTOR, "template": pod or template(), **spec})


def job(api, outcome=None, **spec):
    return create(api, f"{BATCH}/jobs", spec={"template": template(outcome=outcome, restartPolicy="Never"), **spec})


def change(api, path, patch):
    with api.unrecorded():
        assert api.patch(path, patch).code == 200


def remove(api, path, **options):
    with api.unrecorded():
        assert api.delete(path, **options).code in (200, 202)


def items(api, path):
    with api.unrecorded():
        return api.get(path)["items"]


def status(api, path):
    """The status without times and hashes, conditions as `type=status reason`."""
    with api.unrecorded():
        found = dict(api.get(path).body.get("status") or {})
    found["conditions"] = sorted(
        f"{c['type']}={c['status']} {c.get('reason', '')}" for c in found.get("conditions") or []
    )
    return {key: value for key, value in found.items() if not key.endswith(("Time", "Revision"))}


def has(api, path, **fields):
    """Wait until the status has these values, and record nothing."""
    api.until(lambda: fields.items() <= status(api, path).items(), 90)


def pods(api):
    return sorted(
        f"{pod['spec']['containers'][0]['image']} {pod['status']['phase']} on {pod['spec'].get('nodeName')}"
        f" owned by {[owner['kind'] for owner in pod['metadata'].get('ownerReferences', [])]} {sorted(pod['metadata']['labels'])}"
        for pod in items(api, f"{CORE}/pods")
    )


def replica_sets(api):
    return sorted(
        (found["metadata"]["annotations"]["deployment.kubernetes.io/revision"], found["spec"]["replicas"])
        for found in items(api, f"{APPS}/replicasets")
    )


def names(api, path):
    return [found["metadata"]["name"] for found in items(api, path)]


def settled(api, label, condition, summary):
    """Wait for `condition`, then for `summary` to stand still for two seconds, and record it."""
    api.until(condition, 90)
    last, still = summary(), 0
    for _ in range(200):
        api.wait(0.25)
        now = summary()
        last, still = now, still + 1 if now == last else 0
        if still == 8:
            break
    api.note(label, last)
