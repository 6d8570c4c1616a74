"""A user's file, for `scripts/check_types`. Each ignored line is a mistake: if it is not reported, the check fails."""

# pyright: reportUnnecessaryTypeIgnoreComment=error
from datetime import datetime
from typing import assert_type

import kubesim
from kubesim import Fault, Hook, LoggedRequest, Object


def policy(admission: kubesim.Admission) -> None:
    assert_type(admission.operation, kubesim.Operation)


def blocking(kube: kubesim.Cluster) -> None:
    assert_type(kube.get("pod", "web"), Object)
    assert_type(kube.list("pods", labels={"app": "web"}), list[Object])
    assert_type(kube.fail(verb="get", status=500), Fault)
    assert_type(kube.admit("pods", policy, operations="CREATE"), Hook)
    assert_type(kube.requests, list[LoggedRequest])
    assert_type(kube.clock.now(), datetime)
    kube.set_outcome("Failed")
    kube.apply(["deploy/", {"kind": "Namespace"}])


async def awaited() -> None:
    async with kubesim.Cluster(nodes=2) as kube:
        assert_type(await kube.aio.get("pod", "web"), Object)
        assert_type(await kube.aio.clock.now(), datetime)


async def mistakes(kube: kubesim.Cluster) -> None:
    kubesim.Clustr()  # type: ignore
    kubesim.Cluster(node=2)  # type: ignore
    kube.gte("pod", "web")  # type: ignore
    kube.get("pod")  # type: ignore
    kube.set_outcome("Faild")  # type: ignore
    kube.fail(verb="put", status=500)  # type: ignore
    kube.fail(stauts=500)  # type: ignore
    kube.admit("pods", policy, operations="PUT")  # type: ignore
    kube.delete("pod", "web", propagation="Cascade")  # type: ignore
    await kube.get("pod", "web")  # type: ignore
    await kube.aio.gte("pod", "web")  # type: ignore
    await kube.aio.set_outcome("Faild")  # type: ignore
    kube.aio.settle()  # type: ignore
