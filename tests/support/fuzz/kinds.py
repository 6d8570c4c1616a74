"""Objects of every kind that fit their schema but are otherwise changed at random, as dry runs against a server."""

from copy import deepcopy
from types import SimpleNamespace

from kubesim.registry.schema import table

from .wire import nearly
from parity.suites._samples import NEVER_STORED, SAMPLES, own

TABLE = {"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}
TEXTS = ["", "a", "A_", "-", "*", "/", "..", "0", "-1", "50%", "1.2.3.4", "::1", "10.0.0.0/8", "a/b", "\x00", "x" * 300]
NUMBERS = [0, 1, -1, 100, 65536, 2**31 - 1, -(2**31)]


def changed(rng, node, value):
    """Changes one place in `value`, which has the type `node`, and returns it."""
    if node.kind == "struct" and isinstance(value, dict) and node.fields and rng.random() < 0.97:
        present = [name for name in value if name in node.fields and name not in ("kind", "apiVersion", "metadata")]
        name = rng.choice(present if present and rng.random() < 0.8 else list(node.fields))
        if name in value and rng.random() < 0.1:
            del value[name]
        else:
            value[name] = changed(rng, node.fields[name].node, value.get(name))
    elif node.item and value and isinstance(value, list | dict) and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if isinstance(value, list) and rng.random() < 0.1:
            value.append(deepcopy(value[key]))
        else:
            value[key] = changed(rng, node.item, value[key])
    elif node.kind in ("string", "int32", "int64", "intorstring"):
        return rng.choice({"string": TEXTS, "intorstring": TEXTS + NUMBERS}.get(node.kind, NUMBERS))
    else:
        return nearly(rng, node, 3)
    return value


class Kinds:
    """Stores one valid object for each sample, to have something to update."""

    def __init__(self, api):
        self._api, self._subjects = api, []
        for number, sample in enumerate(SAMPLES.values()):
            identity = f"f{number:09}"
            manifest = own(SimpleNamespace(id=identity), sample.manifest)
            path = collection_of(manifest, identity)
            if identity in path:
                api.post("/api/v1/namespaces", {"metadata": {"name": identity}})
            stored = None if sample.kind in NEVER_STORED else api.post(path, manifest).body
            assert not stored or stored["kind"] == sample.kind, stored
            self._subjects.append((path, manifest, stored, sample.status))

    def request(self, rng):
        """One that may be sent to any server that has the same subjects: its method, path and body."""
        path, manifest, stored, status = rng.choice(self._subjects)
        node = table.kind_node(manifest["apiVersion"], manifest["kind"])
        method, base = rng.choice(
            [("POST", manifest), ("PUT", stored), ("PUT", stored)] if stored else [("POST", manifest)]
        )
        body = deepcopy(base)
        if method == "PUT":
            path += f"/{base['metadata']['name']}"
            if status and rng.random() < 0.5:
                path, body["status"] = f"{path}/status", deepcopy(status)
        elif stored and "name" in body["metadata"]:
            body["metadata"]["name"] += "2"
        for _ in range(rng.choice([1, 1, 2, 4])):
            if path.endswith("/status"):
                body["status"] = changed(rng, node.fields["status"].node, body["status"])
            else:
                body = changed(rng, node, body)
        return method, path, body

    def try_one(self, rng):
        method, path, body = self.request(rng)
        reply = self._api.request(method, path, body, dryRun="All", headers=rng.choice([None, TABLE]))
        assert reply.code < 500 or "kubesim failed" not in reply["message"], (reply["message"], method, path, body)


def collection_of(manifest, namespace):
    """None if it is not of a built-in kind."""
    version = manifest["apiVersion"]
    for facts in table.DEFAULT_TABLE.resources.get(version, ()):
        if facts["kind"] == manifest["kind"] and "/" not in facts["name"]:
            scope = f"/namespaces/{namespace}" if facts["namespaced"] else ""
            return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{facts['name']}"
    return None
