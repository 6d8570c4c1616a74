"""Watches: where they start, what they report and when they end.

A last, unrelated write (`_end`) shows that no event came before it that should not have.
Without a version (or from 0), the real server may read the present only after it has sent the headers, so
scenarios that change an object during the watch start from a version.
"""

import time

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENT,
    DEPLOYMENTS,
    NAMESPACES,
    POD,
    PODS,
    config_map,
    deployment,
    given,
    ok,
    pod,
    watch_as,
)

STREAMED_LIST = {"sendInitialEvents": True, "resourceVersionMatch": "NotOlderThan", "allowWatchBookmarks": True}


def _end(api, **metadata):
    given(api, CONFIG_MAPS, config_map("the-end", **metadata))


def _change(api, value="1"):
    return ok(api.patch(CONFIG_MAP, {"data": {"a": value}}))


def _whole_life(api):
    given(api, CONFIG_MAPS, config_map())
    _change(api)
    ok(api.delete(CONFIG_MAP))


def _settle(api):
    """Wait for the real server's cache, which can be a moment behind."""
    api.until(lambda: api.get(CONFIG_MAPS, resourceVersion="0")["items"] == api.get(CONFIG_MAPS)["items"])


def without_a_version_starts_with_the_present(api):
    given(api, CONFIG_MAPS, config_map(), config_map("gone"))
    ok(api.delete(f"{CONFIG_MAPS}/gone"))
    _change(api)
    _settle(api)
    api.watch(CONFIG_MAPS, 2, lambda: _end(api))


def from_zero_starts_with_the_present(api):
    given(api, CONFIG_MAPS, config_map())
    _change(api)
    _settle(api)
    api.watch(CONFIG_MAPS, 2, lambda: _end(api), resourceVersion="0")


def from_a_version_replays_what_came_after(api):
    start = given(api, CONFIG_MAPS, config_map()).version
    _change(api, "1")
    _change(api, "2")
    ok(api.delete(CONFIG_MAP))
    api.watch(CONFIG_MAPS, 4, lambda: _end(api), resourceVersion=start)


def from_a_list_reports_each_new_write(api):
    given(api, CONFIG_MAPS, config_map("earlier"))
    api.watch(CONFIG_MAPS, 3, lambda: _whole_life(api), resourceVersion=api.get(CONFIG_MAPS).version)


def writes_that_store_nothing_are_silent(api):
    def writes():
        api.put(CONFIG_MAP, config_map())
        api.patch(CONFIG_MAP, {"data": {"a": "1"}}, dryRun="All")
        api.patch(CONFIG_MAP, {"data": {"bad key": "1"}})
        _end(api)

    api.watch(CONFIG_MAPS, 1, writes, resourceVersion=given(api, CONFIG_MAPS, config_map()).version)


def object_enters_and_leaves_a_label_selector(api):
    def writes():
        for labels in ({"other": "1"}, {"seen": "yes"}, {"other": "2"}, {"seen": "no"}, {"other": "3"}):
            ok(api.patch(CONFIG_MAP, {"metadata": {"labels": labels}}))
        _end(api, labels={"seen": "yes"})

    api.watch(
        CONFIG_MAPS, 4, writes, labelSelector="seen=yes", resourceVersion=given(api, CONFIG_MAPS, config_map()).version
    )


def object_enters_and_leaves_a_field_selector(api):
    def writes():
        for phase in ("Running", "Succeeded"):
            ok(api.patch(f"{POD}/status", {"status": {"phase": phase}}))

    api.watch(PODS, 2, writes, fieldSelector="status.phase=Running", resourceVersion=given(api, PODS, pod()).version)


def one_name_by_field_selector(api):
    def writes():
        given(api, CONFIG_MAPS, config_map("other"), config_map())
        api.delete(CONFIG_MAPS)

    api.watch(
        CONFIG_MAPS, 2, writes, fieldSelector="metadata.name=subject", resourceVersion=api.get(CONFIG_MAPS).version
    )


def one_name_by_the_older_watch_path(api):
    start = given(api, CONFIG_MAPS, config_map("earlier")).version
    given(api, CONFIG_MAPS, config_map("other"), config_map())
    api.watch("/api/v1/watch/namespaces/{ns}/configmaps/subject", 2, lambda: _change(api), resourceVersion=start)


def all_namespaces_or_only_one(api):
    start = given(api, CONFIG_MAPS, config_map("earlier")).version
    given(api, NAMESPACES, {"metadata": {"name": f"{api.id}-b"}})
    given(api, f"{NAMESPACES}/{api.id}-b/configmaps", config_map(labels={"scenario": api.id}))
    _end(api, labels={"scenario": api.id})
    api.watch("/api/v1/configmaps", 2, labelSelector=f"scenario={api.id}", resourceVersion=start)
    api.watch(CONFIG_MAPS, 1, resourceVersion=start)


def subresource_writes_are_reported(api):
    def writes():
        api.patch(f"{DEPLOYMENT}/scale", {"spec": {"replicas": 2}})
        api.patch(f"{DEPLOYMENT}/status", {"status": {"replicas": 2}})

    api.watch(DEPLOYMENTS, 2, writes, resourceVersion=given(api, DEPLOYMENTS, deployment()).version)


def delete_with_a_finalizer_is_modified_then_deleted(api):
    def writes():
        api.delete(CONFIG_MAP)
        api.patch(CONFIG_MAP, {"metadata": {"finalizers": None}, "data": {"last": "words"}})
        _end(api)

    api.watch(
        CONFIG_MAPS,
        3,
        writes,
        resourceVersion=given(api, CONFIG_MAPS, config_map(finalizers=["example.com/hold"])).version,
    )


def as_a_table_sends_the_columns_once(api):
    watch_as(api, "Table", CONFIG_MAPS, 3, lambda: _whole_life(api), resourceVersion=api.get(CONFIG_MAPS).version)


def as_metadata_only(api):
    watch_as(
        api,
        "PartialObjectMetadata",
        CONFIG_MAPS,
        3,
        lambda: _whole_life(api),
        resourceVersion=api.get(CONFIG_MAPS).version,
    )


def initial_events_end_with_a_bookmark(api):
    given(api, CONFIG_MAPS, config_map())
    api.watch(CONFIG_MAPS, 2, **STREAMED_LIST)


def initial_events_of_nothing_are_only_the_bookmark(api):
    api.watch(CONFIG_MAPS, 1, **STREAMED_LIST)


def initial_events_can_be_declined(api):
    start = given(api, CONFIG_MAPS, config_map()).version
    api.watch(
        CONFIG_MAPS,
        1,
        lambda: _end(api),
        sendInitialEvents=False,
        resourceVersionMatch="NotOlderThan",
        resourceVersion=start,
    )


def options_are_validated(api):
    api.watch(CONFIG_MAPS, 1, sendInitialEvents=True)
    api.watch(CONFIG_MAPS, 1, resourceVersion="1", resourceVersionMatch="Exact")
    api.watch(CONFIG_MAPS, 1, labelSelector="a in b")
    api.watch(CONFIG_MAPS, 1, resourceVersion="newest")


def timeout_ends_the_stream(api):
    given(api, CONFIG_MAPS, config_map())
    began = time.monotonic()
    api.watch(CONFIG_MAPS, 2, timeoutSeconds=1)
    api.note("the server ended it, and not at once", 0.9 < time.monotonic() - began < 4.9)
