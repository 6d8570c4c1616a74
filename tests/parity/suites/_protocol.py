"""Small objects and shorthands for the suites about the protocol itself, whatever the kind."""

import json
import re
from unittest import mock

NAMESPACES = "/api/v1/namespaces"
CONFIG_MAPS = "/api/v1/namespaces/{ns}/configmaps"
PODS = "/api/v1/namespaces/{ns}/pods"
SERVICES = "/api/v1/namespaces/{ns}/services"
DEPLOYMENTS = "/apis/apps/v1/namespaces/{ns}/deployments"
CONFIG_MAP, POD, SERVICE, DEPLOYMENT = (f"{path}/subject" for path in (CONFIG_MAPS, PODS, SERVICES, DEPLOYMENTS))


def accept(kind):
    """The header that asks for an answer as a Table, PartialObjectMetadata or PartialObjectMetadataList."""
    return {"Accept": f"application/json;as={kind};v=v1;g=meta.k8s.io"}


def config_map(name="subject", data=None, **metadata):
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": ({"name": name} if name else {}) | metadata}
    return body if data is None else body | {"data": data}


def container(name="main", **fields):
    return {"name": name, "image": "web:1", **fields}


def pod(name="subject", **spec):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name},
        "spec": {"containers": [container()], **spec},
    }


def service(name="subject", **spec):
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": name},
        "spec": {"ports": [{"port": 80}], **spec},
    }


def deployment(name="subject", pod=None, **spec):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container()], **(pod or {})}}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template, **spec}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def in_pod(**spec):
    """The part of a Deployment that holds these fields of its pod."""
    return {"spec": {"template": {"spec": spec}}}


def owner(name, number, **fields):
    return {"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": f"owner-{number}", **fields}


def ok(reply):
    """Stop the scenario if a step that it builds on has failed."""
    if reply.code >= 300:
        raise AssertionError(f"a set-up step was answered with {reply.code}: {reply.body}")
    return reply


def given(api, path, *bodies, **options):
    """Create the objects that a scenario starts from, and return the last reply."""
    return [ok(api.post(path, body, **options)) for body in bodies][-1]


def blur(api, pattern, placeholder):
    """Hide, in the text of the last recorded step, something that differs from run to run."""

    def hide(value):
        if isinstance(value, dict):
            return {key: hide(item) for key, item in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        return re.sub(pattern, placeholder, value) if isinstance(value, str) else value

    api.transcript[-1] = hide(api.transcript[-1])


def names(api, path, **query):
    """List, and record only the names, in order; or the whole Status if the list is refused."""
    with api.unrecorded():
        reply = api.get(path, **query)
    found = [item["metadata"]["name"] for item in reply["items"]] if reply.code == 200 else reply.body
    api.note(f"names in {path} with {json.dumps(query)}", found)
    return reply


def watch_as(api, kind, path, count, during=None, **query):
    """`api.watch`, with the events' objects converted to `kind`."""
    api.ns  # noqa: B018 - the namespace is created with the usual headers
    usual = api._headers()
    headers = iter([usual | accept(kind)])
    with mock.patch.object(api, "_headers", lambda: next(headers, usual)):
        return api.watch(path, count, during, **query)
