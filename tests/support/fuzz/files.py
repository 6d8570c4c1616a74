"""Random input for the readers of files that need no cluster: programs, images, snapshots, kubeconfigs and Suites."""

import asyncio
import gzip
import io
import json
import lzma
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from kubesim import ManifestError, Snapshot, StorageError
from kubesim.cli.console import CommandError
from kubesim.cli.remote import Remote
from kubesim.containers.images.archive import ArchiveError, images_in
from kubesim.manifests.gathering import gather
from kubesim.manifests.places import Manifest
from kubesim.manifests.programs import programs_in
from kubesim.manifests.suites.results import suite_lines
from kubesim.manifests.suites.runner import Runner
from kubesim.manifests.suites.selection import Selection
from kubesim.manifests.suites.suite import find_suites
from kubesim.registry.gatekeeper.constraints.template import Languages
from kubesim.registry.gatekeeper.rego.engine import Engine
from kubesim.registry.schema.yaml_text import dump_yaml
from kubesim.server.credentials import Credentials

from .. import constraints
from ..files import write_files
from ..mutators import expansion_template
from ..objects import config_map, deployment
from .streams import BYTES
from .tools import altered
from .wire import JSON_PIECES, YAML_PIECES, damaged

ENCODINGS = ("utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")


@contextmanager
def folder_of(files):
    with tempfile.TemporaryDirectory() as folder:
        yield write_files(Path(folder), files)


def saved(rng, *documents):
    """As YAML or JSON, in some encoding and with some line ending, and now and then damaged."""
    write, between, pieces = rng.choice([(dump_yaml, "---\n", YAML_PIECES), (json.dumps, "\n", JSON_PIECES)])
    text = between.join(map(write, documents)).replace("\n", rng.choice(["\n", "\r\n"]))
    if rng.random() < 0.8:
        return text.encode(rng.choice(["utf-8", "utf-16"]))
    return damaged(rng, text.encode(rng.choice(ENCODINGS), "replace"), pieces)


def manifest_file(rng):
    """As `check` reads it. Every field has a line."""
    content = saved(rng, config_map("caf\u00e9"), altered(rng, {"kind": "List", "items": [deployment()]}))
    with folder_of({"web.yaml": content}) as folder:
        for entry in gather([str(folder)]):
            if isinstance(entry, Manifest):
                assert entry.place_of("spec.template.spec.containers[0].image").line >= 1


def programs_file(rng):
    entries = [
        {"image": "app", "root": "app", "entrypoint": ["/app"], "env": {"A": "1"}, "user": "1", "workingDir": "/"},
        {"archive": "app.tar", "cmd": ["serve"]},
        {"image": "tool:*", "entrypoint": ["./tool"], "workingDir": "bin"},
    ]
    with folder_of({"programs.yaml": saved(rng, altered(rng, entries))}) as folder, suppress(ManifestError):
        for program in programs_in(folder / "programs.yaml"):
            program.stands_for("app:1")


def _tar(entries):
    """Each entry is a TarInfo and its content."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for entry, content in entries:
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def _layer(rng, outside):
    def path():
        steps = rng.choices(["a", "a", "b", ".", "..", ".wh.a", ".wh.", ".wh..wh..opq"], k=rng.randint(1, 2))
        return "/".join(rng.choice([[], [], [], [str(outside)]]) + steps)

    def entry():
        info = tarfile.TarInfo(path())
        info.type = rng.choice([tarfile.REGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
        info.linkname, info.mode, info.mtime = path(), rng.randrange(0o7777), rng.choice([0, 0, -1, 1e30])
        return info, b"x" if info.isfile() else b""

    layer = rng.choice([bytes, gzip.compress])(_tar(entry() for _ in range(rng.randrange(5))))
    return damaged(rng, layer, BYTES) if rng.random() < 0.1 else layer


def image_archive(rng):
    """Whatever the layers say, nothing beside the root changes."""
    with folder_of({"1/2/3/4/5/a": "kept"}) as folder:
        outside = folder / "1/2/3/4/5"
        layers = [{"digest": "sha256:one"}, {"digest": "sha256:two"}]
        documents = rng.choice(
            [
                {"manifest.json": [{"Config": "blobs/sha256/c", "Layers": ["blobs/sha256/one", "blobs/sha256/two"]}]},
                {"index.json": {"manifests": [{"digest": "sha256:m", "annotations": {}, "platform": {}}]}},
            ]
        )
        documents["blobs/sha256/m"] = {"config": {"digest": "sha256:c"}, "layers": layers}
        documents["blobs/sha256/c"] = {"config": {"Cmd": ["a"], "Env": ["A=1"], "User": "1"}}
        members = {name: altered(rng, each) if rng.random() < 0.15 else each for name, each in documents.items()}
        members = {name: json.dumps(each).encode() for name, each in members.items()}
        members |= {f"blobs/sha256/{name}": _layer(rng, outside) for name in ("one", "two")}
        (folder / "image.tar").write_bytes(_tar((tarfile.TarInfo(name), data) for name, data in members.items()))
        (outside / "root").mkdir()
        with suppress(ArchiveError):
            images_in(folder / "image.tar")[0].unpack(outside / "root")
        assert {path.name for path in outside.iterdir()} == {"a", "root"} and (outside / "a").read_text() == "kept"


@cache
def _snapshot():
    return lzma.decompress((Path(__file__).parents[2] / "storage" / "formats" / "2.snapshot.xz").read_bytes())


def snapshot_file(rng):
    """It is refused, or it has all that was saved."""
    whole = _snapshot()
    header, _, body = whole.partition(b"\n")
    header = json.dumps(altered(rng, json.loads(header))).encode()
    content = rng.choice([damaged(rng, whole, JSON_PIECES), header + b"\n" + body, whole[: rng.randrange(len(whole))]])
    with folder_of({"snapshot": content}) as folder, suppress(StorageError):
        records = Snapshot.load(folder / "snapshot").records
        assert all(record.data in line for record, line in zip(records, body.splitlines(), strict=True))


@cache
def _kubeconfig():
    return Credentials({}).kubeconfig_of("https://127.0.0.1:1", "token", "admin", "default")


def kubeconfig(rng):
    """It is only read: the server that it names is not called."""
    content = saved(rng, altered(rng, _kubeconfig()))
    with folder_of({"config": content}) as folder, suppress(CommandError, ManifestError):
        address, _, _ = Remote(kubeconfig=folder / "config")._credentials()
        assert isinstance(address, str)


def suite(rng):
    assertions = [{"violations": 1, "message": "needs"}, {"violations": "yes"}]
    cases = [
        {"name": "a", "object": name, "inventory": ["shop"], "assertions": assertions} for name in ("bad", "review")
    ]
    test = {"name": "t", "template": "template", "constraint": "constraint", "expansion": "expansion", "cases": cases}
    request = {
        "operation": "UPDATE",
        "object": config_map("a"),
        "oldObject": config_map("a"),
        "userInfo": {"groups": []},
    }
    documents = {
        "suite.yaml": {"apiVersion": "test.gatekeeper.sh/v1alpha1", "kind": "Suite", "tests": [test]},
        "template": constraints.LABELLED,
        "constraint": constraints.constraint(match={"namespaceSelector": {"matchLabels": {"env": "live"}}}),
        "expansion": expansion_template("pods"),
        "shop": constraints.namespace("shop", env="live"),
        "bad": rng.choice([constraints.config_map(namespace="shop"), deployment()]),
        "review": {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request},
    }
    name = rng.choice(list(documents))
    files = {name: json.dumps(each) for name, each in documents.items()} | {
        name: saved(rng, altered(rng, documents[name]))
    }
    runner = Runner(Languages(Engine(), True, "Fail"), Selection(""), traces=False)
    with folder_of(files) as folder, suppress(ManifestError):
        for found in find_suites(str(folder / "suite.yaml")):
            assert list(suite_lines(asyncio.run(runner.run(*found)), True))


TARGETS = {
    target.__name__: target
    for target in (manifest_file, programs_file, image_archive, snapshot_file, kubeconfig, suite)
}
