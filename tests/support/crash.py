"""Kills a server at random moments, as it starts and under concurrent writes, and checks its data file each time."""

import http.client
import io
import itertools
import multiprocessing
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from kubesim.controllers.descriptors import DESCRIPTORS

from .http import Api
from .objects import CONFIG_MAPS, DEPLOYMENTS, config_map, deployment, revision

WRITERS, NAMES_EACH = 4, 5
START_SECONDS = 0.15
# A server is forked from a process that has its imports, or the rounds would be spent importing.
_forks = multiprocessing.get_context("forkserver")
_PRELOADED = ["cli.commands", "cli.serve", "server.instance", "server.control.routes", "storage.database"]
_PRELOADED += (f"controllers.{each.code.partition(':')[0]}" for each in DESCRIPTORS if each.code)
_forks.set_forkserver_preload([f"kubesim.{module}" for module in _PRELOADED])
# What a first start makes, one from each of its steps.
_FIRST_OBJECTS = (
    "/apis/rbac.authorization.k8s.io/v1/clusterroles/admin",
    "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication",
    "/apis/storage.k8s.io/v1/storageclasses/standard",
    "/api/v1/nodes/node-0",
)


def _serve(arguments):
    from kubesim.cli.main import main

    sys.argv, sys.stdout = ["kubesim", "serve", *arguments], io.StringIO()
    sys.stderr = sys.stdout
    main()


@contextmanager
def _server(folder, version, awaited="kubeconfig"):
    """Yields once the file `awaited` exists. The kubeconfig does when the server is ready."""
    kubeconfig = folder / "kubeconfig"
    kubeconfig.unlink(missing_ok=True)
    flags = [f"--kubernetes-version={version}", f"--data={folder / 'data'}", f"--kubeconfig={kubeconfig}"]
    process = _forks.Process(target=_serve, args=(flags,))
    process.start()
    try:
        deadline = time.monotonic() + 60
        while not (folder / awaited).exists():
            assert process.is_alive() and time.monotonic() < deadline, "the server did not start on its data file"
            time.sleep(0.005)
        yield process, kubeconfig
    finally:
        process.kill()
        process.join()
        process.close()


class Crashes:
    """Each writer has names of its own, so that all that is in doubt after a kill is its one unanswered write."""

    def __init__(self, folder, seed):
        self.acknowledged = self.kills = 0
        self._version = None
        self._wanted = 0, ""  # the replicas and the image of the Deployment
        self._folder = folder
        self._rng = random.Random(seed)
        self._values = map(str, itertools.count())
        self._possible = {f"w{writer}-{n}": {None} for writer in range(WRITERS) for n in range(NAMES_EACH)}
        self._writing = threading.Event()
        self._meaning = {}  # of each resourceVersion that was ever shown

    def round(self, version="1.34"):
        """The first start, and the first of a newer version, write many objects. So they are cut short once."""
        if version != self._version:
            self._version = version
            with _server(self._folder, version, awaited="data"):
                time.sleep(self._rng.uniform(0, START_SECONDS))
            self.kills += 1
        with _server(self._folder, version) as (process, kubeconfig), ThreadPoolExecutor(WRITERS) as pool:
            floor = self._check(kubeconfig)
            self._writing.clear()
            writers = [pool.submit(self._write, kubeconfig, n, self._rng.random(), floor) for n in range(WRITERS)]
            self._writing.wait(60)
            self._roll_out(kubeconfig)
            time.sleep(self._rng.uniform(0, 0.15))
            process.kill()
            self.kills += 1
            self.acknowledged += sum(writer.result() for writer in writers)

    def finish(self):
        with _server(self._folder, self._version) as (_, kubeconfig):
            self._check(kubeconfig)

    def _roll_out(self, kubeconfig):
        """So that the kill finds the controllers at work."""
        self._wanted = self._rng.randint(1, 4), f"web:{self._rng.randrange(3)}"
        with Api(kubeconfig) as api:
            api.apply(f"{DEPLOYMENTS}/web", deployment("web", *self._wanted), "writer").ok()

    def _check_rollout(self, api):
        """It ends as if nothing had happened."""
        replicas, image = self._wanted
        api.post("/kubesim/settle", {}).ok()
        pods = api.get("/api/v1/pods").ok()["items"]
        found = [(pod["spec"]["containers"][0]["image"], pod["status"]["phase"]) for pod in pods]
        assert found == [(image, "Running")] * replicas, f"the pods are {found}, and not {replicas} of {image}"
        assert len({pod["status"]["podIP"] for pod in pods}) == replicas, "two pods have one address"

    def _check(self, kubeconfig):
        with Api(kubeconfig) as api:
            for path in _FIRST_OBJECTS:
                api.get(path).ok()
            self._check_rollout(api)
            listed = api.get(CONFIG_MAPS, fieldSelector="metadata.name!=kube-root-ca.crt").ok()
        found = {item["metadata"]["name"]: self._note(item) for item in listed["items"]}
        for name, possible in self._possible.items():
            assert found.get(name) in possible, f"{name} is {found.get(name)}, and should be one of {possible}"
            self._possible[name] = {found.get(name)}
        assert revision(listed) >= max(self._meaning, default=0), "the revision went back"
        return revision(listed)

    def _note(self, obj):
        value = obj["data"]["value"]
        assert self._meaning.setdefault(revision(obj), value) == value, f"revision {revision(obj)} was used twice"
        return value

    def _write(self, kubeconfig, writer, seed, floor):
        rng, count = random.Random(seed), 0
        with suppress(OSError, http.client.HTTPException), Api(kubeconfig) as api:
            while count < 10_000:
                name = f"w{writer}-{rng.randrange(NAMES_EACH)}"
                value = None if rng.random() < 0.2 and None not in self._possible[name] else next(self._values)
                self._possible[name].add(value)
                if value is None:
                    api.delete(f"{CONFIG_MAPS}/{name}").ok()
                else:
                    obj = config_map(name, value=value, padding="x" * rng.choice([10, 10, 20_000]))
                    stored = api.apply(f"{CONFIG_MAPS}/{name}", obj, "writer").ok()
                    assert self._note(stored) == value and revision(stored) > floor
                self._possible[name] = {value}
                self._writing.set()
                count += 1
        return count
