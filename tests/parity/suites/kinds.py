"""Every stored built-in kind, minimal and rich: defaults, Tables, status, generation and field ownership."""

import time
from functools import partial

from ._samples import NEVER_STORED, SAMPLES, collection, expect, location, merged, prepare, settle, submit


def _life(sample, api):
    body = sample.body(api)
    path, only_this = location(body), f"metadata.name={body['metadata']['name']}"
    expect(submit(api, body))
    settle(api, body)
    api.get(path)
    api.get(collection(body), fieldSelector=only_this)
    api.table(collection(body), fieldSelector=only_this)
    api.delete(path)
    api.get(path)


def _update(sample, api):
    body = sample.body(api)
    if sample.status:
        submit(api, body | {"status": sample.status}, dryRun="All")
    path = prepare(api, body)
    api.put(path, api.get(path).body)
    before = api.patch(path, {"metadata": {"labels": {"step": "patch"}}}).body
    if not sample.status:
        api.get(f"{path}/status")
        return
    status = dict(sample.status)
    if "conditions" in status:
        status["conditions"] = before.get("status", {}).get("conditions", []) + status["conditions"]
    everything = merged(sample.change, {"metadata": {"labels": {"step": "status"}}, "status": status})
    after = expect(api.put(f"{path}/status", merged(before, everything), fieldManager="controller")).body
    api.table(path)
    everything = merged(sample.change, {"metadata": {"labels": {"step": "main"}}})
    api.put(path, merged(after, everything) | {"status": before.get("status", {})})
    api.get(f"{path}/status")


def _apply(sample, api):
    body = sample.body(api)
    expect(api.apply(location(body), body, "alice"))
    settle(api, body)
    time.sleep(1.01 - time.time() % 1)  # managedFields count in seconds: a needless write only shows in the next one
    api.apply(location(body), body, "alice")


def _dry(sample, api):
    body = sample.body(api)
    expect(submit(api, body, dryRun="All"))
    submit(api, body | {"status": sample.status}, dryRun="All")
    api.apply(location(body), body, "alice", dryRun="All")
    api.get(location(body))


def apiservice_built_in(api):
    path = "/apis/apiregistration.k8s.io/v1/apiservices/v1.apps"
    api.get(path)
    api.table(path)
    api.patch(path, SAMPLES["apiservice"].change, dryRun="All")


def generated(rng):
    for name, sample in SAMPLES.items():
        for scenario in [_dry] if sample.kind in NEVER_STORED else [_life, _update, _apply]:
            yield f"{name}:{scenario.__name__[1:]}", partial(scenario, sample)
