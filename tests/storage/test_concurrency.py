import random
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import takewhile

import pytest

from support.http import Api
from support.objects import CONFIG_MAPS, config_map, revision


def race(api, seed):
    """Random writes on three names. Returns those that were acknowledged, as what was done and the answer."""
    rng, done = random.Random(seed), []
    with Api(api.kubeconfig, api.ns) as client:
        for step in range(60):
            name, mark = rng.choice("abc"), f"k{seed}-{step}"
            path, action = (
                f"{CONFIG_MAPS}/{name}",
                rng.choices(["create", "update", "patch", "delete"], [2, 4, 4, 1])[0],
            )
            read = client.get(path)
            if action == "create" or read.code == 404:
                action, reply, allowed = "create", client.post(CONFIG_MAPS, config_map(name, **{mark: ""})), {409}
            elif action == "update":
                reply, allowed = client.put(path, read.body | {"data": read["data"] | {mark: ""}}), {404, 409}
            elif action == "patch":
                reply, allowed = client.patch(path, {"data": {mark: ""}}), {404}
            else:
                reply, allowed = client.delete(path), {404}
            assert reply.code < 300 or reply.code in allowed, reply.body
            if reply.code < 300:
                done.append((action, mark, read.body, reply.body))
    return done


@pytest.mark.parametrize("seed", range(2))
def test_racing_writes_make_one_history_that_every_watcher_sees(api, seed):
    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        watches = [stack.enter_context(api.watch(CONFIG_MAPS)) for _ in range(3)]
        done = [write for writes in pool.map(race, [api] * 6, range(seed * 6, seed * 6 + 6)) for write in writes]
        listed = api.get(CONFIG_MAPS)["items"]
        api.post(CONFIG_MAPS, config_map("end")).ok()
        events, *others = (list(takewhile(lambda e: e["object"]["metadata"]["name"] != "end", w)) for w in watches)
    assert others == [events, events]
    revisions = [revision(event["object"]) for event in events]
    assert revisions == sorted(set(revisions)) and len(events) == len(done)

    writes = {
        revision(answer): (action, mark, read, answer) for action, mark, read, answer in done if action != "delete"
    }
    model = {}
    for event in events:
        obj = event["object"]
        before = model.pop(obj["metadata"]["name"], None)
        assert (before is None) == (event["type"] == "ADDED")
        if event["type"] != "DELETED":
            action, mark, read, answer = writes.pop(revision(obj))
            assert obj == answer and obj["data"] == (before["data"] if before else {}) | {mark: ""}
            assert action != "update" or read == before
            model[obj["metadata"]["name"]] = obj
    assert not writes
    assert [model[name]["data"] for name in sorted(model)] == [item["data"] for item in listed]


def test_a_watcher_that_stops_reading_is_dropped_and_others_go_on(bare, api):
    with socket.socket() as plain:
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.settimeout(30)
        plain.connect(("127.0.0.1", int(api.address.rpartition(":")[2])))
        stalled = api.tls.wrap_socket(plain, server_hostname="127.0.0.1")
    request = f"GET /api/v1/configmaps?watch=1 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\n\r\n"
    with stalled, api.watch(CONFIG_MAPS) as events:
        stalled.sendall(request.encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"
        for n in range(50):
            bare.apply(config_map("big", n=str(n), text="x" * 900_000))
            assert next(events)["object"]["data"]["n"] == str(n)
        assert bare.drop_watches() == 1


@pytest.mark.parametrize("data_file", [None], ids=["in memory"])
def test_a_thousand_watches_can_be_open_at_once(bare, api):
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 10_000), hard))
    with ExitStack() as stack:
        watches = [stack.enter_context(api.watch(CONFIG_MAPS)) for _ in range(1000)]
        created = bare.create(config_map("a"))
        assert all(next(events) == {"type": "ADDED", "object": created} for events in watches)


def test_a_delete_that_loses_a_race_checks_its_preconditions_again(bare, api):
    read = bare.create(config_map("a"))
    bare.admit("cm", lambda _: bare.apply(config_map("a", changed="meanwhile")), operations="DELETE", mutating=False)
    options = {"preconditions": {"resourceVersion": read["metadata"]["resourceVersion"]}}
    assert api.delete(f"{CONFIG_MAPS}/a", options).code == 409
    assert bare.get("cm", "a")["data"] == {"changed": "meanwhile"}


def test_a_watch_from_a_revision_yet_to_come_starts_after_it(bare, api):
    with api.watch(CONFIG_MAPS, resourceVersion=revision(bare.create(config_map("a"))) + 1) as events:
        _, later = bare.create(config_map("b")), bare.create(config_map("c"))
        assert next(events)["object"] == later
