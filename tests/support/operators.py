"""Three tiny operators of Widgets, each with a planted bug and in its corrected form."""

import threading
from contextlib import contextmanager, suppress
from http.client import HTTPException

from .http import Api
from .objects import CONFIG_MAPS, config_map

WIDGETS = "/apis/example.com/v1/namespaces/{ns}/widgets"
_FAILURES = (AssertionError, HTTPException, OSError)


def generating(api, widget, *, buggy):
    """The bug: it takes a create that failed for one that did nothing."""
    if "status" in widget:
        return
    if not api.get(CONFIG_MAPS, labelSelector="role=page").ok()["items"]:
        page = {"metadata": {"generateName": "page-", "labels": {"role": "page"}}}
        try:
            api.post(CONFIG_MAPS, page).ok()
        except _FAILURES:
            if not buggy:
                raise
            api.close()
            api.post(CONFIG_MAPS, page).ok()
    _report_ready(api, widget)


def finalizing(api, widget, *, buggy):
    """The bug: it lets the Widget go before it has cleaned up."""
    meta = widget["metadata"]
    if "deletionTimestamp" not in meta:
        return

    def release():
        api.put(f"{WIDGETS}/{meta['name']}", widget | {"metadata": meta | {"finalizers": []}}).ok()

    def clean_up():
        assert api.delete(f"{CONFIG_MAPS}/page").code in (200, 404)

    for step in (release, clean_up) if buggy else (clean_up, release):
        step()


def reporting(api, widget, *, buggy):
    """The bug: only the pass that made the page writes the status."""
    if "status" in widget:
        return
    code = api.post(CONFIG_MAPS, config_map("page")).code
    assert code in (201, 409)
    if code == 201 or not buggy:
        _report_ready(api, widget)


def _report_ready(api, widget):
    api.put(f"{WIDGETS}/{widget['metadata']['name']}/status", widget | {"status": {"ready": True}}).ok()


@contextmanager
def running(kube, reconcile):
    stopping = threading.Event()
    thread = threading.Thread(target=_operate, args=(kube.kubeconfig, reconcile, stopping))
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        while thread.is_alive():
            kube.drop_watches()
            thread.join(0.02)


def _operate(kubeconfig, reconcile, stopping):
    while not stopping.wait(0.01):
        with suppress(*_FAILURES), Api(kubeconfig) as api:
            listed = api.get(WIDGETS).ok()
            for widget in listed["items"]:
                reconcile(api, widget)
            with api.watch(WIDGETS, resourceVersion=listed["metadata"]["resourceVersion"]) as events:
                next(events, None)
