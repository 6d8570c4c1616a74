import pytest

from support.consumers import CLAIMS, CORE, PODS, claim, pod

CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
IS_DEFAULT = {"storageclass.kubernetes.io/is-default-class": "true"}


def test_claim_gets_the_newest_default_class_unless_it_declines(bare, own_api):
    for name in ("a-older", "b-newer"):
        own_api.post(
            CLASSES, {"metadata": {"name": name, "annotations": IS_DEFAULT}, "provisioner": "example.com/x"}
        ).ok()
        bare.clock.advance(5)

    assert own_api.post(CLAIMS, claim("a")).ok()["spec"]["storageClassName"] == "b-newer"
    assert own_api.post(CLAIMS, claim("b", storageClassName="")).ok()["spec"]["storageClassName"] == ""


def test_ingress_gets_the_default_class(own_api):
    marked = {"name": "edge", "annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}}
    own_api.post(
        "/apis/networking.k8s.io/v1/ingressclasses", {"metadata": marked, "spec": {"controller": "example.com/x"}}
    ).ok()
    spec = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}

    ingress = own_api.post(
        "/apis/networking.k8s.io/v1/namespaces/{ns}/ingresses", {"metadata": {"name": "a"}, "spec": spec}
    )

    assert ingress.ok()["spec"]["ingressClassName"] == "edge"


def test_pod_gets_the_one_default_priority(own_api):
    def add(name):
        body = {"metadata": {"name": name}, "value": 7, "globalDefault": True}
        return own_api.post("/apis/scheduling.k8s.io/v1/priorityclasses", body)

    add("usual").ok()
    assert "Only one default can exist" in add("rival")["message"]
    spec = own_api.post(PODS, pod()).ok()["spec"]
    assert (spec["priorityClassName"], spec["priority"]) == ("usual", 7)


@pytest.mark.parametrize(("cpu", "code"), [("900m", 200), ("2", 403)])
def test_limit_range_bounds_a_resize(api, cpu, code):
    limits = [{"type": "Container", "max": {"cpu": "1"}, "defaultRequest": {"cpu": "100m"}}]
    api.post(f"{CORE}/limitranges", {"metadata": {"name": "a"}, "spec": {"limits": limits}}).ok()
    api.post(PODS, pod()).ok()
    patch = {"spec": {"containers": [{"name": "main", "resources": {"limits": {"cpu": cpu}}}]}}

    assert api.patch(f"{PODS}/web/resize", patch, "strategic").code == code


def test_pod_security_also_guards_a_debug_container(api):
    api.patch(CORE, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}}).ok()
    api.post(PODS, pod()).ok()
    debug = {"name": "debug", "image": "busybox", "securityContext": {"privileged": True}}

    reply = api.patch(f"{PODS}/web/ephemeralcontainers", {"spec": {"ephemeralContainers": [debug]}})

    assert 'privileged (container "debug" must not set securityContext.privileged=true)' in reply["message"]
