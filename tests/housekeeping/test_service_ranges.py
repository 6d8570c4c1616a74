import pytest

from support.consumers import service


def service_cidr(name, cidr):
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "ServiceCIDR",
        "metadata": {"name": name},
        "spec": {"cidrs": [cidr]},
    }


def readiness(kube):
    kube.settle()
    return {
        found["metadata"]["name"]: found["status"]["conditions"][0]["status"] for found in kube.list("servicecidrs")
    }


@pytest.mark.parametrize(
    "release",
    [lambda kube: kube.delete("service", "web"), lambda kube: kube.create(service_cidr("wider", "10.200.0.0/16"))],
    ids=["the service goes", "another range has its address"],
)
def test_a_deleted_range_stays_while_a_service_needs_it(kube, release):
    kube.create(service_cidr("extra", "10.200.0.0/24"))
    assert readiness(kube)["extra"] == "True"
    kube.create(service(clusterIP="10.200.0.7"))

    kube.delete("servicecidr", "extra")
    kube.clock.advance(60)
    assert readiness(kube)["extra"] == "False"

    release(kube)
    assert "extra" not in readiness(kube)


def test_an_unused_range_goes_after_ten_seconds(kube):
    kube.create(service_cidr("extra", "10.200.0.0/24"))
    kube.settle()
    kube.delete("servicecidr", "extra")
    assert "extra" in readiness(kube)

    kube.clock.advance(10)
    assert readiness(kube) == {"kubernetes": "True"}


def test_the_default_range_is_held_by_the_kubernetes_service_and_then_made_again(kube):
    first = kube.get("servicecidr", "kubernetes")
    kube.delete("servicecidr", "kubernetes")
    kube.clock.advance(60)
    assert readiness(kube) == {"kubernetes": "False"}

    kube.delete("service", "kubernetes")
    kube.clock.advance(30)

    again = kube.get("servicecidr", "kubernetes")
    assert (readiness(kube), again["metadata"]["uid"] != first["metadata"]["uid"]) == ({"kubernetes": "True"}, True)
    assert again["metadata"]["finalizers"] == first["metadata"]["finalizers"]
    assert kube.get("service", "kubernetes")["spec"]["clusterIP"] == "10.96.0.1"
