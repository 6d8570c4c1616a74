"""Random input for what a whole cluster reads: dumps, manifests to check and data files. Each input starts one."""

import asyncio
import json
import logging
import sqlite3
from contextlib import closing, contextmanager, suppress
from functools import cache
from logging.handlers import BufferingHandler

import kubesim
from kubesim.cli.reports import FORMATS
from kubesim.manifests.gathering import gather
from kubesim.registry.catalog.settings import SettingError
from kubesim.registry.schema import table
from kubesim.server.check.applier import Options
from kubesim.server.check.run import check
from kubesim.server.instance import Instance
from kubesim.server.settings import ClusterSettings

from ..objects import config_map, widget, widget_definition
from ..workloads import job, manifest, template, workload
from .files import folder_of, saved
from .kinds import changed
from .tools import altered

MAX_OBJECTS = 300  # so that a changed number of replicas costs little
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
DUMPED = ("namespaces", "nodes", "crds", "widgets", "services", "endpointslices", "pvc", "pv", "cronjobs")
DUMPED += ("deployments", "replicasets", "statefulsets", "daemonsets", "controllerrevisions", "jobs", "pods")


def _manifests():
    cron = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": {"template": template(restartPolicy="Never")}}}
    return [
        *(widget_definition(), widget("one"), config_map("settings"), job(), workload("Deployment")),
        workload("DaemonSet", name="agent"),
        workload("StatefulSet", name="db", volumeClaimTemplates=[{"metadata": {"name": "d"}, "spec": CLAIM}]),
        manifest("Service", "web", selector={"app": "web"}, ports=[{"port": 80}]) | {"apiVersion": "v1"},
        manifest("CronJob", "yearly", **cron) | {"apiVersion": "batch/v1"},
    ]


@contextmanager
def nothing_logged():
    """A controller or a listener that fails only says so in the log."""
    handler, logger = BufferingHandler(2**30), logging.getLogger()
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    for record in handler.buffer:
        raise record.exc_info[1] if record.exc_info else AssertionError(record.getMessage())


def with_one_changed(rng, objects):
    """Within its schema, or in any way at all."""
    objects, index = json.loads(json.dumps(objects)), rng.randrange(len(objects))
    node = table.kind_node(objects[index]["apiVersion"], objects[index]["kind"])
    objects[index] = changed(rng, node, objects[index]) if node and rng.random() < 0.5 else altered(rng, objects[index])
    return objects


@cache
def _dump():
    with kubesim.Cluster() as origin:
        origin.apply(_manifests())
        origin.settle()
        return [obj for resource in DUMPED for obj in origin.list(resource)]


def _trim(rng, obj):
    """As the tools do that make a dump neat."""
    part = rng.choice([obj, obj.get("metadata"), obj.get("spec"), obj.get("status")])
    if isinstance(part, dict):
        part.pop("status" if part is obj else rng.choice([*part, ""]), None)


def dump(rng):
    """What is imported does not break a controller, or the trace."""
    objects = with_one_changed(rng, _dump())
    for obj in (obj for obj in objects if isinstance(obj, dict) and rng.random() < 0.05):
        _trim(rng, obj)
    listing = {"apiVersion": "v1", "kind": "List", "items": objects}
    with (
        folder_of({"dump.json": json.dumps(listing)}) as folder,
        nothing_logged(),
        suppress(kubesim.ManifestError, SettingError),
        kubesim.Cluster(imports=folder / "dump.json", max_objects=MAX_OBJECTS, trace=True) as kube,
    ):
        kube.trace(folder / "trace.html")


def checked_manifests(rng):
    async def run(entries):
        instance = Instance(ClusterSettings(max_objects=MAX_OBJECTS, dials_urls=False))
        await instance.start()
        try:
            return await check(instance, entries, Options(client_side=rng.random() < 0.5))
        finally:
            await instance.stop()

    content = saved(rng, *with_one_changed(rng, rng.sample(_manifests(), 2)))
    with folder_of({"all.yaml": content}) as folder, nothing_logged():
        report = asyncio.run(run(gather([str(folder)])))
        assert all(isinstance(write(report, False), str) for write in FORMATS.values())


@cache
def _data_file():
    with folder_of({}) as folder:
        with kubesim.Cluster(data=folder / "data", controllers="none") as origin:
            origin.apply([widget_definition(), widget("one"), config_map("settings")])
        return (folder / "data").read_bytes()


def data_file(rng):
    """With bytes overwritten or cut off, or a setting changed, it opens or is refused."""
    content = bytearray(_data_file())
    for _ in range(rng.choice([0, 1, 1, 20])):
        content[rng.randrange(rng.choice([100, len(content), len(content)]))] = rng.randrange(256)
    with folder_of({"data": bytes(content[: rng.choice([None] * 9 + [rng.randrange(len(content))])])}) as folder:
        if content == _data_file():
            _change_a_setting(rng, folder / "data")
        with suppress(kubesim.StorageError, SettingError), kubesim.Cluster(data=folder / "data", controllers="none"):
            pass


def _change_a_setting(rng, path):
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, isolation_level=None)) as database:
        name, value = rng.choice(database.execute("SELECT * FROM settings").fetchall() or [("", "")])
        value = rng.choice(["", "x", "-1", value[: len(value) // 2]])
        database.execute("UPDATE settings SET value = ? WHERE name = ?", (value, name))


TARGETS = {target.__name__: target for target in (dump, checked_manifests, data_file)}
