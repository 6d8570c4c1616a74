import pytest

from support.functions import entered, secret, state
from support.objects import config_map
from support.workloads import manifest, pod, run, status


def value(name, text):
    return {"name": name, "value": text}


def referring(name, field, reference):
    return {"name": name, "valueFrom": {field: reference}}


def service(name, **spec):
    return manifest("Service", name, **spec) | {"apiVersion": "v1"}


def test_env_overrides_env_from_and_optional_references_are_left_out(kube):
    run(kube, config_map("conf", A="1", B="2"), secret("keys", A="hidden"))
    env_from = [
        {"configMapRef": {"name": "conf"}},
        {"secretRef": {"name": "keys"}, "prefix": "S_"},
        {"secretRef": {"name": "absent", "optional": True}},
    ]
    env = [
        value("B", "3"),
        referring("C", "secretKeyRef", {"name": "keys", "key": "A"}),
        referring("D", "configMapKeyRef", {"name": "conf", "key": "absent", "optional": True}),
    ]

    found = entered(kube, pod(container={"envFrom": env_from, "env": env})).env

    assert [found.get(name) for name in ("A", "B", "S_A", "C", "D")] == ["1", "3", "hidden", "hidden", None]


def test_references_are_expanded_in_order_and_once(kube):
    expected = {
        "$(A)-$(A)": "1-1",
        "$$(A)": "$(A)",
        "$$$(A)": "$1",
        "$(LATER)": "$(LATER)",
        "$(ESCAPED)": "$(A)",
        "$(A $$": "$(A $",
        "$A$": "$A$",
        "$()": "$()",
        "$(KUBERNETES_SERVICE_PORT)": "443",
    }
    tried = [value(f"T{index}", text) for index, text in enumerate(expected)]
    env = [value("A", "1"), value("ESCAPED", "$$(A)"), *tried, value("LATER", "2")]

    c = entered(kube, pod(container={"env": env, "command": ["run"], "args": ["--n=$(LATER)"]}))

    assert {found["value"]: c.env[found["name"]] for found in tried} == expected
    assert c.argv == ["run", "--n=2"]


def test_a_pod_sees_its_own_fields(kube):
    paths = ["metadata.name", "metadata.labels['app']", "metadata.labels['none']", "spec.nodeName", "status.podIPs"]
    env = [referring(f"F{index}", "fieldRef", {"fieldPath": path}) for index, path in enumerate(paths)]

    c = entered(kube, pod(container={"env": env}))

    expected = ["web", "web", "", c.pod["spec"]["nodeName"], status(kube, "pod")["podIP"]]
    assert [c.env[variable["name"]] for variable in env] == expected


def test_resources_are_rounded_up_and_limits_default_to_the_node(kube):
    wanted = [("requests.cpu", "1"), ("requests.cpu", "1m"), ("requests.memory", "1Mi"), ("limits.cpu", "1")]
    env = [
        referring(f"R{index}", "resourceFieldRef", {"resource": resource, "divisor": divisor})
        for index, (resource, divisor) in enumerate(wanted)
    ]

    c = entered(kube, pod(container={"env": env, "resources": {"requests": {"cpu": "250m"}}}))

    cores = kube.list("nodes")[0]["status"]["allocatable"]["cpu"]
    assert [c.env[variable["name"]] for variable in env] == ["1", "250", "0", cores]


def test_services_have_variables_unless_links_are_off(kube):
    ports = [{"name": "the-dns", "port": 53, "protocol": "UDP"}]
    run(kube, service("my-db", ports=ports), service("headless", ports=ports, clusterIP="None"))
    address = kube.get("service", "my-db")["spec"]["clusterIP"]

    linked, alone = entered(kube, pod()).env, entered(kube, pod("alone", enableServiceLinks=False)).env

    assert {name: text for name, text in linked.items() if name.startswith(("MY_DB", "HEADLESS"))} == {
        "MY_DB_SERVICE_HOST": address,
        "MY_DB_SERVICE_PORT": "53",
        "MY_DB_SERVICE_PORT_THE_DNS": "53",
        "MY_DB_PORT": f"udp://{address}:53",
        "MY_DB_PORT_53_UDP": f"udp://{address}:53",
        "MY_DB_PORT_53_UDP_PROTO": "udp",
        "MY_DB_PORT_53_UDP_PORT": "53",
        "MY_DB_PORT_53_UDP_ADDR": address,
    }
    assert ("MY_DB_PORT" in alone, "KUBERNETES_SERVICE_HOST" in alone) == (False, True)


@pytest.mark.parametrize(
    ("container", "message"),
    [
        ({"envFrom": [{"secretRef": {"name": "keys"}}]}, 'secret "keys" not found'),
        (
            {"env": [referring("A", "configMapKeyRef", {"name": "conf", "key": "b"})]},
            "couldn't find key b in ConfigMap default/conf",
        ),
    ],
)
def test_what_is_missing_is_blamed_on_the_container_that_wants_it(kube, container, message):
    run(kube, config_map("conf", a="1"), pod(container=container, initContainers=[{"name": "first", "image": "i"}]))

    assert state(kube) == {"waiting": {"reason": "CreateContainerConfigError", "message": message}}
    assert status(kube, "pod")["initContainerStatuses"][0]["state"]["terminated"]["exitCode"] == 0


def test_variables_that_keep_doubling_are_refused(kube):
    kube.container()(lambda c: c.wait())
    env = [value("V0", "x"), *(value(f"V{index + 1}", f"$(V{index})" * 2) for index in range(60))]

    run(kube, pod(container={"env": env}))

    assert "expand to more than" in state(kube)["waiting"]["message"]
