"""A part that has passed validation is not checked again, unless it comes in other surroundings."""

import pytest

import kubesim

PROBE = {"tcpSocket": {"port": 80}, "successThreshold": 2}
CLAIMING = {"resources": {"claims": [{"name": "gpu"}]}}


def pod(spec=None, **container):
    containers = [{"name": "app", "image": "app:1", **container}]
    spec = {"containers": containers, **(spec or {})}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "app-"}, "spec": spec}


@pytest.mark.parametrize(
    ("good", "bad", "fault"),
    [
        (pod(readinessProbe=PROBE), pod(livenessProbe=PROBE), "successThreshold: Invalid value: 2: must be 1"),
        (
            pod({"resourceClaims": [{"name": "gpu", "resourceClaimName": "one"}]}, **CLAIMING),
            pod(**CLAIMING),
            r"claims\[0\]: Not found",
        ),
        (pod(ports=[{"containerPort": 80}]), pod(ports=[{"containerPort": 80, "protocol": "tcp"}]), "Unsupported"),
    ],
)
def test_a_part_is_judged_anew_in_another_place_and_refused_every_time(kube, good, bad, fault):
    for _ in range(2):
        kube.create(good)
        with pytest.raises(kubesim.ApiError, match=fault):
            kube.create(bad)
