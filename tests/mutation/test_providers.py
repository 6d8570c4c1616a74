import pytest
import yaml

from kubesim import ApiError

from support.files import write_files
from support.mutators import assign, assign_metadata, pod, provider
from support.programs import kubesim
from support.webhook_server import WebhookServer

IMAGES = "spec.containers[name: *].image"
FAILURES = {
    "non-empty system error: down": {"idempotent": True, "systemError": "down"},
    "non-idempotent response": {"items": [{"key": "nginx", "value": "x"}]},
    "failed to find external data item": {"idempotent": True},
    "from provider tags: unsigned": {"idempotent": True, "items": [{"key": "nginx", "error": "unsigned"}]},
    "to string": {"idempotent": True, "items": [{"key": "nginx", "value": 1}]},
}


@pytest.fixture(scope="module")
def server():
    with WebhookServer() as running:
        yield running


def looked_up(**options):
    return {"externalData": {"provider": "tags", **options}}


def tagging(request):
    return {"idempotent": True, "items": [{"key": key, "value": f"{key}-1"} for key in request["keys"]]}


def images_of(obj):
    return [container["image"] for container in obj["spec"]["containers"]]


def test_a_provider_is_asked_once_for_all_distinct_keys(server, bare):
    asked = []
    config = server.client_config(lambda request: asked.append(sorted(request["keys"])) or tagging(request))
    owner = assign_metadata("owner", "metadata.labels.owner", source=looked_up(dataSource="Username"))
    bare.apply([provider("tags", **config), assign("tags", IMAGES, source=looked_up()), owner])

    created = bare.create(pod("web", "nginx", "redis", "nginx"))

    assert images_of(created) == ["nginx-1", "redis-1", "nginx-1"]
    assert created["metadata"]["labels"] == {"owner": "admin-1"}
    assert asked == [["admin", "nginx", "redis"]]


@pytest.mark.parametrize("cause", FAILURES)
def test_the_failure_policy_decides_what_a_bad_answer_does(cause, server, bare):
    bare.apply(provider("tags", **server.client_config(lambda _: FAILURES[cause])))

    bare.apply(assign("tags", IMAGES, source=looked_up()))
    with pytest.raises(ApiError, match=cause):
        bare.create(pod())

    bare.apply(assign("tags", IMAGES, source=looked_up(failurePolicy="Ignore")))
    assert images_of(bare.create(pod("ignoring"))) == ["nginx"]

    bare.apply(assign("tags", IMAGES, source=looked_up(failurePolicy="UseDefault", default="pause")))
    assert images_of(bare.create(pod("defaulting"))) == ["pause"]


def test_a_provider_whose_certificate_is_not_in_the_bundle_is_not_believed(server, bare):
    other = yaml.safe_load(bare.kubeconfig.read_text())["clusters"][0]["cluster"]["certificate-authority-data"]
    config = server.client_config(tagging) | {"caBundle": other}
    bare.apply([provider("tags", **config), assign("tags", IMAGES, source=looked_up())])

    with pytest.raises(ApiError, match="failed to verify certificate"):
        bare.create(pod())


def test_a_provider_must_use_https(server, bare):
    config = server.client_config(tagging)

    with pytest.raises(ApiError, match="only HTTPS scheme is supported"):
        bare.apply(provider("tags", **config | {"url": config["url"].replace("https:", "http:")}))


def test_the_command_asks_providers_too(server, tmp_path):
    rules = [provider("tags", **server.client_config(tagging)), assign("tags", IMAGES, source=looked_up())]
    write_files(tmp_path, {"rules.yaml": rules})

    done = kubesim("mutate", "--mutators", tmp_path, "--explain", "-", stdin=yaml.dump(pod()))

    assert images_of(yaml.safe_load(done.stdout)) == ["nginx-1"]
    assert "<nginx looked up in Provider/tags>" in done.stdout
