"""Builders for scenarios on custom resources, admission and authorisation.

The real server takes up definitions, policies, webhooks and roles in the background, each kind in
the order of writing. So `enforce`, `Webhooks.register` and `settle_roles` write one more object, a
sentinel that touches nothing but a probe, and wait for that to take effect.
"""

import base64
import contextlib
import functools
import itertools
import json
import ssl
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
AUTHORIZATION = "/apis/authorization.k8s.io/v1"
AUTHENTICATION = "/apis/authentication.k8s.io/v1"
CONFIG_MAPS = "/api/v1/namespaces/{ns}/configmaps"
SECRETS = "/api/v1/namespaces/{ns}/secrets"
PODS = "/api/v1/namespaces/{ns}/pods"
ACCOUNTS = "/api/v1/namespaces/{ns}/serviceaccounts"
DEPLOYMENTS = "/apis/apps/v1/namespaces/{ns}/deployments"
DEAD_URL = "https://127.0.0.1:1/"

_serial = itertools.count()


def prepare(api, path, body):
    """Create something that a scenario needs but is not about."""
    with api.unrecorded():
        reply = api.post(path, body)
    if reply.code != 201:
        raise RuntimeError(f"could not prepare {path}: {reply.code} {reply.body}")
    return reply


def await_cached(api, path):
    """Writes start from a cached copy. If that is stale the write is tried again, and webhooks are called twice."""
    api.until(lambda: api.get(path, resourceVersion="0").body == api.get(path).body)


def config_map(name="one", labels=None, **data):
    metadata = {"name": name, **({"labels": labels} if labels else {})}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, **({"data": data} if data else {})}


def pod(name="one", **spec):
    return {"metadata": {"name": name}, "spec": {"containers": [{"name": "main", "image": "web:1"}], **spec}}


def deployment(name="one", **spec):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": pod()["spec"]}
    return {
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template, **spec},
    }


# Schemas


def x(**extensions):
    """x(list_type="set") is {"x-kubernetes-list-type": "set"}."""
    return {"x-kubernetes-" + key.replace("_", "-"): value for key, value in extensions.items()}


STRING, INTEGER, NUMBER, BOOLEAN = ({"type": name} for name in ("string", "integer", "number", "boolean"))
ANYTHING = x(preserve_unknown_fields=True)
FREE_OBJECT = {"type": "object"} | ANYTHING
INT_OR_STRING = x(int_or_string=True)


def obj(**properties):
    return {"type": "object", "properties": properties}


def array(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def mapping(values, **keywords):
    return {"type": "object", "additionalProperties": values, **keywords}


def set_of(items, **keywords):
    return array(items, **keywords) | x(list_type="set")


def keyed(items, *keys, **keywords):
    """A list of type map; keys without a default become required."""
    required = [key for key in keys if "default" not in items["properties"][key]]
    return array(items | {"required": required}, **keywords) | x(list_type="map", list_map_keys=list(keys))


def rules(*entries):
    return x(validations=[{"rule": entry} if isinstance(entry, str) else entry for entry in entries])


# Custom resources


def version(name="v1", spec=FREE_OBJECT, status=None, root=None, **fields):
    schema = root or obj(spec=spec, **({"status": status} if status else {}))
    return {"name": name, "served": True, "storage": name == "v1", "schema": {"openAPIV3Schema": schema}, **fields}


def definition(api, *versions, names=None, **spec):
    group, names = f"{api.id}.example.com", {"plural": "gizmos", "kind": "Gizmo", **(names or {})}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": names,
            "versions": list(versions or [version()]),
            **spec,
        },
    }


def condition(api, path, kind):
    found = (api.get(path).body.get("status") or {}).get("conditions") or []
    return next((entry for entry in found if entry["type"] == kind), {})


class Custom:
    """One served version of a custom resource. Objects are called "one" unless a name is given."""

    def __init__(self, api, crd, served="v1"):
        spec = crd["spec"]
        scope = "namespaces/{ns}/" if spec["scope"] == "Namespaced" else ""
        self.api, self.crd, self.group, self.served = api, crd, spec["group"], served
        self.definition = f"{CRDS}/{crd['metadata']['name']}"
        self.path = f"/apis/{self.group}/{served}/{scope}{spec['names']['plural']}"
        self.one = f"{self.path}/one"
        self._tried = itertools.count(1)

    def at(self, served):
        return Custom(self.api, self.crd, served)

    def body(self, spec=None, name="one", metadata=None, **fields):
        head = {"apiVersion": f"{self.group}/{self.served}", "kind": self.crd["spec"]["names"]["kind"]}
        return {
            **head,
            "metadata": {"name": name, **(metadata or {})},
            **({} if spec is None else {"spec": spec}),
            **fields,
        }

    def create(self, spec=None, name="one", **fields):
        return self.api.post(self.path, self.body(spec, name, **fields))

    def attempt(self, *specs):
        """Create one object for each spec."""
        for spec in specs:
            self.create(spec, f"try-{next(self._tried)}")

    def change(self, *specs):
        """Merge-patch "one" with each spec in turn."""
        for spec in specs:
            self.api.patch(self.one, {"spec": spec})

    def apply(self, manager, spec=None, **options):
        return self.api.apply(self.one, self.body(spec), manager, **options)

    def await_served(self):
        self.api.until(lambda: condition(self.api, self.definition, "Established").get("status") == "True", 60)
        self.api.until(lambda: self.api.get(self.path).code == 200, 60)
        return self

    def redefine(self, *versions, probe):
        """Replace the versions, unrecorded, and wait until the spec `probe` is answered differently."""

        def answer():
            reply = self.api.apply(f"{self.path}/probe", self.body(probe, "probe"), "probe", dryRun="All")
            return reply.code, reply.body.get("spec") if isinstance(reply.body, dict) else None

        with self.api.unrecorded():
            before = answer()
            reply = self.api.patch(self.definition, {"spec": {"versions": list(versions)}})
        if reply.code != 200:
            raise RuntimeError(f"could not redefine: {reply.body}")
        self.api.until(lambda: answer() != before, 60)
        self.await_served()


def install(api, *versions, **spec):
    crd = definition(api, *versions, **spec)
    prepare(api, CRDS, crd)
    return Custom(api, crd).await_served()


def gizmos(api, spec=FREE_OBJECT, **fields):
    """Install a resource with the one version v1, whose `spec` has this schema."""
    return install(api, version(spec=spec, **fields))


def propose(api, *specs):
    """Record, by dry run, what the server says to definitions with these schemas for `spec`."""
    for spec in specs:
        api.post(CRDS, definition(api, version(spec=spec)), dryRun="All")


def check_rules(api, schema, expressions, *samples):
    """Evaluate every expression on every sample. Each has a property of its own, so the causes say which were false."""
    properties = {f"rule{number}": schema | rules(expression) for number, expression in enumerate(expressions)}
    gizmos(api, obj(**properties)).attempt(*(dict.fromkeys(properties, sample) for sample in samples))


# Admission


def own_namespace(api):
    return {"matchLabels": {"kubernetes.io/metadata.name": api.ns}}


def match(resource="configmaps", *operations, group="", versions=("*",)):
    """The scope matters: a namespace selector lets every cluster-scoped object through."""
    return {
        "apiGroups": [group],
        "apiVersions": list(versions),
        "resources": [resource],
        "operations": list(operations or ["CREATE", "UPDATE"]),
        "scope": "Namespaced",
    }


def _sentinel(api):
    """A name, what selects its probe, and a test of whether the probe is refused yet."""
    name = f"{api.id}-sentinel-{next(_serial)}"
    selectors = {"namespaceSelector": own_namespace(api), "objectSelector": {"matchLabels": {"sentinel": name}}}
    probe = {"metadata": {"name": "probe", "labels": {"sentinel": name}}}
    return name, selectors, lambda: api.post("/api/v1/namespaces/{ns}/limitranges", probe, dryRun="All").code != 201


def policy(api, *validations, resources=None, name="policy", **spec):
    constraints = {"resourceRules": resources or [match()], "namespaceSelector": own_namespace(api)}
    checks = [{"expression": entry} if isinstance(entry, str) else entry for entry in validations]
    return {
        "metadata": {"name": f"{api.id}-{name}"},
        "spec": {"matchConstraints": constraints, "validations": checks, **spec},
    }


def binding(api, actions=("Deny",), name="policy", **spec):
    spec = {"policyName": f"{api.id}-{name}", "validationActions": list(actions), **spec}
    return {"metadata": {"name": f"{api.id}-{name}-binding"}, "spec": spec}


def enforce(api, *objects):
    """Create policies and bindings, and wait until they and all earlier changes are in force."""
    name, selectors, refused = _sentinel(api)
    constraints = {"resourceRules": [match("limitranges", "CREATE")], **selectors}
    last = [
        {"matchConstraints": constraints, "validations": [{"expression": "false"}]},
        {"policyName": name, "validationActions": ["Deny"]},
    ]
    for body in (*objects, *({"metadata": {"name": name}, "spec": spec} for spec in last)):
        plural = "validatingadmissionpolicybindings" if "policyName" in body["spec"] else "validatingadmissionpolicies"
        prepare(api, f"{ADMISSION}/{plural}", body)
    api.until(refused, 60)


@functools.cache
def _certificate():
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
        request = [
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:prime256v1",
            "-nodes",
            "-days",
            "2",
            "-subj",
            "/CN=webhook",
        ]
        address = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(
            ["openssl", *request, *address, "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        return context, base64.b64encode(certificate.read_bytes()).decode()


def allow(_request):
    return {"allowed": True}


def deny(**status):
    return lambda _request: {"allowed": False, **({"status": status} if status else {})}


def patched(*operations):
    return {
        "allowed": True,
        "patchType": "JSONPatch",
        "patch": base64.b64encode(json.dumps(operations).encode()).decode(),
    }


def add(path, value):
    return {"op": "add", "path": path, "value": value}


def mutate(*operations):
    return lambda _request: patched(*operations)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = self.path.partition("?")[0].strip("/")
        self.server.calls.append({"hook": name, "review": review})
        answer = self.server.answers[name](review["request"])
        if isinstance(answer, dict):
            response = {"uid": review["request"]["uid"], **answer}
            answer = 200, json.dumps({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response})
        code, data = answer[0], answer[1].encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    def finish_request(self, request, address):
        with contextlib.suppress(OSError), self.tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, address)


class Webhooks:
    """A TLS server on loopback, for use in a `with` block.

    An answer is a function from a review's request to its response, or to (HTTP code, raw text).
    """

    def __init__(self, api):
        self.api = api
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.tls, self._authority = _certificate()
        self._listener.answers, self._listener.calls = {}, []

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown()
        self._listener.server_close()

    def client_config(self, name, answer):
        self._listener.answers[name] = answer
        return {"url": f"https://127.0.0.1:{self._listener.server_port}/{name}", "caBundle": self._authority}

    def hook(self, answer=allow, *matches, name="hook", **fields):
        return {
            "name": f"{name}.example.com",
            "clientConfig": self.client_config(name, answer),
            "rules": list(matches or [match()]),
            "namespaceSelector": own_namespace(self.api),
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            **fields,
        }

    def register(self, kind, *hooks, name="hooks"):
        """Create a "mutating" or "validating" configuration, wait until it is in force, and return its path."""
        path = f"{ADMISSION}/{kind}webhookconfigurations"
        prepare(self.api, path, {"metadata": {"name": f"{self.api.id}-{name}"}, "webhooks": hooks})
        self.settle(kind)
        return f"{path}/{self.api.id}-{name}"

    def settle(self, kind):
        name, selectors, refused = _sentinel(self.api)
        hook = self.hook(deny(), match("limitranges", "CREATE"), name="sentinel", **selectors)
        prepare(self.api, f"{ADMISSION}/{kind}webhookconfigurations", {"metadata": {"name": name}, "webhooks": [hook]})
        self.api.until(refused, 60)

    def conversion(self, answer):
        webhook = {"clientConfig": self.client_config("convert", answer), "conversionReviewVersions": ["v1"]}
        return {"strategy": "Webhook", "webhook": webhook}

    def take(self):
        """The calls since they were last taken."""
        calls, self._listener.calls = self._listener.calls, []
        return [call for call in calls if call["hook"] != "sentinel"]

    def note_reviews(self):
        self.api.note("reviews received", self.take())

    def note_calls(self):
        requests = [(call["hook"], call["review"]["request"]) for call in self.take()]
        self.api.note(
            "calls received", [[hook, request["operation"], request.get("name")] for hook, request in requests]
        )


# Authorisation


def as_user(name, *groups):
    """Impersonation headers. Two spellings of a header's name let a dict hold it twice."""
    spellings = ("Impersonate-Group", "impersonate-group")[: len(groups)]
    return {"Impersonate-User": name, **dict(zip(spellings, groups, strict=True))}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def permit(verbs, resources, group="", **fields):
    return {"verbs": verbs.split(), "apiGroups": [group], "resources": resources.split(), **fields}


def role_binding(name, role_kind, role, *subjects):
    """A subject given as text is a user."""
    subjects = [{"kind": "User", "name": subject} if isinstance(subject, str) else subject for subject in subjects]
    role_ref = {"apiGroup": "rbac.authorization.k8s.io", "kind": role_kind, "name": role}
    return {"metadata": {"name": name}, "roleRef": role_ref, "subjects": subjects}


def _bind(api, name, subject, permissions, cluster):
    kind, root = ("ClusterRole", f"{RBAC}/cluster") if cluster else ("Role", f"{RBAC}/namespaces/{{ns}}/")
    prepare(api, f"{root}roles", {"metadata": {"name": name}, "rules": permissions})
    prepare(api, f"{root}rolebindings", role_binding(name, kind, name, subject))


def settle_roles(api):
    """Wait until every change to roles and bindings so far is in force."""
    for cluster in (False, True):
        name = f"{api.id}-sentinel-{next(_serial)}"
        _bind(api, name, name, [permit("get", "probes", api.id)], cluster)
        attributes = {"verb": "get", "group": api.id, "resource": "probes", "namespace": api.ns}
        review = {"spec": {"user": name, "resourceAttributes": attributes}}
        api.until(
            lambda review=review: api.post(f"{AUTHORIZATION}/subjectaccessreviews", review)["status"]["allowed"], 60
        )


def grant(api, *permissions, to=None, cluster=False, name="granted"):
    """Give permissions to a subject, by default the user `api.id`, and return the headers to act as that user."""
    _bind(api, f"{api.id}-{name}", to or api.id, permissions, cluster)
    settle_roles(api)
    return as_user(api.id)


def account_token(api, name="robot", **spec):
    """Create a service account, unrecorded, and return a token for it."""
    prepare(api, ACCOUNTS, {"metadata": {"name": name}})
    return prepare(api, f"{ACCOUNTS}/{name}/token", {"spec": spec})["status"]["token"]


def who_am_i(api, headers):
    return api.post(f"{AUTHENTICATION}/selfsubjectreviews", {}, headers=headers)
