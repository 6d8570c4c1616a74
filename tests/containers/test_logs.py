import asyncio
import base64
import re
from contextlib import closing, contextmanager

import aiohttp
import pytest

import kubesim

from support.functions import entered, log
from support.http import Api
from support.programs import kubesim as command
from support.workloads import pod, run

LOG = "/api/v1/namespaces/default/pods/web/log"
LIMIT = 10 * 2**20


@contextmanager
def following(kube, query=""):
    with Api(kube.kubeconfig) as api, closing(api.connect()) as connection:
        connection.request("GET", f"{LOG}?follow=true{query}", headers=api._headers())
        yield connection.getresponse()


def test_following_gets_each_line_until_the_container_ends(kube):
    run(kube, pod())
    kube.append_logs("web", "one\ntwo\n")
    with following(kube, "&tailLines=1") as response:
        assert response.readline() == b"two\n"
        kube.append_logs("web", "three\n")
        assert response.readline() == b"three\n"
        kube.delete("pod", "web")
        assert response.read() == b""


def test_following_ends_at_the_limit(kube):
    run(kube, pod())
    with following(kube, "&limitBytes=4") as response:
        kube.append_logs("web", "one\ntwo\n")
        assert response.read() == b"one\n"


def test_each_line_has_the_time_at_which_it_was_begun(kube):
    run(kube, pod())
    kube.append_logs("web", "old\nha")
    kube.clock.advance(1000)
    kube.append_logs("web", "lf\nnew\n")

    times, lines = zip(*(line.split(" ") for line in log(kube, timestamps=True).splitlines()), strict=True)

    assert (lines, times[0] == times[1] < times[2]) == (("old", "half", "new"), True)
    assert re.fullmatch(r"[-\d]+T[:\d]+\.\d{9}Z", times[0])
    assert log(kube, sinceSeconds=500) == log(kube, sinceTime=times[2][:19] + "Z") == "new\n"
    assert [log(kube, tailLines=count) for count in (2, 9)] == ["half\nnew\n", "old\nhalf\nnew\n"]


def test_each_run_has_a_log_of_its_own(kube):
    runs = iter(range(9))

    @kube.container()
    def crash_twice(c):
        c.log(number := next(runs))
        return 1 if number < 2 else c.wait()

    run(kube, pod())
    kube.clock.advance(60)
    assert (log(kube), log(kube, previous=True)) == ("2\n", "1\n")


def test_set_logs_replaces_and_append_logs_adds(kube):
    entered(kube, pod()).log("own")
    kube.set_logs("web", "set\n")
    assert command("logs", "web", "added", "--append").returncode == 0
    assert log(kube) == "set\nadded\n"


@pytest.mark.parametrize("method", ["set_logs", "append_logs"])
def test_text_for_no_container_or_past_the_limit_is_refused(kube, method):
    run(kube, pod())
    with pytest.raises(kubesim.ApiError, match="container typo is not valid for pod web"):
        getattr(kube, method)("web", "text", container="typo")
    with pytest.raises(kubesim.ApiError, match=f"at most {LIMIT} bytes"):
        getattr(kube, method)("web", "x" * (LIMIT + 1))


def test_a_long_log_keeps_its_end(kube):
    c = entered(kube, pod())
    for letter in "abc":
        c.log(letter * (LIMIT // 2 - 1))
    text = log(kube)
    assert (len(text), text[0], text[-2]) == (LIMIT, "b", "c")


@pytest.mark.parametrize(("protocol", "decode"), [("binary.k8s.io", bytes), ("base64.binary.k8s.io", base64.b64decode)])
def test_a_log_can_be_a_websocket(kube, protocol, decode):
    entered(kube, pod()).stdout.write(b"\xff\n")

    async def read(api):
        options = {"protocols": [protocol], "headers": api._headers(), "ssl": api.tls}
        async with aiohttp.ClientSession() as session, session.ws_connect(kube.url + LOG, **options) as socket:
            return [decode(message.data) async for message in socket]

    with Api(kube.kubeconfig) as api:
        assert asyncio.run(read(api)) == [b"\xff\n"]
