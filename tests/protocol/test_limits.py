"""Input past a limit is refused with a Status, changes nothing, and the server goes on."""

import json

import pytest

from support.objects import CONFIG_MAPS, config_map

YAML = "application/yaml"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


def annotated(size):
    return {"metadata": {"name": "a", "annotations": {"k": "x" * (size - 1)}}}


def padded(size):
    return json.dumps(config_map("a")).ljust(size)


@pytest.mark.parametrize(
    ("make", "limit", "code", "words"),
    [
        (padded, 3 * 2**20, 413, "limit is 3145728"),
        (lambda size: config_map("a", k="x" * size), 2**20, 422, "may not be more than 1048576 bytes"),
        (annotated, 2**18, 422, "may not be more than 262144 bytes"),
    ],
)
def test_a_size_passes_at_its_limit_and_not_beyond(api, make, limit, code, words):
    refused = api.post(CONFIG_MAPS, make(limit + 1))
    assert refused.code == code and words in refused["message"]
    api.close()
    assert api.post(CONFIG_MAPS, make(limit)).code == 201


@pytest.mark.parametrize(
    ("body", "content_type", "words"),
    [
        ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "application/json", "exceeded max depth"),
        ("a: " + "[" * 100_000 + "]" * 100_000, YAML, "exceeded max depth"),
        (LAUGHS, YAML, "excessive aliasing"),
        (b"k8s\0" + b"\xff" * 1000, "application/vnd.kubernetes.protobuf", ""),
    ],
    ids=["deep JSON", "deep YAML", "aliases", "protobuf"],
)
def test_a_hostile_body_is_a_bad_request(api, body, content_type, words):
    refused = api.post(CONFIG_MAPS, body, content_type=content_type)
    assert refused.code == 400 and words in refused["message"]
    assert api.get(CONFIG_MAPS)["items"] == []


@pytest.mark.parametrize(
    ("operations", "code"),
    [
        ([{"op": "test", "path": "/kind", "value": "ConfigMap"}] * 10_001, 413),
        ([{"op": "copy", "from": "/data", "path": f"/data/k{n}"} for n in range(60)], 422),
    ],
    ids=["too many", "copies that double"],
)
def test_a_costly_json_patch_is_refused(api, operations, code):
    created = api.post(CONFIG_MAPS, config_map("a", k="x" * 100)).ok()
    assert api.patch(f"{CONFIG_MAPS}/a", operations, "json").code == code
    assert api.get(f"{CONFIG_MAPS}/a").body == created


def test_an_object_too_large_for_etcd_is_refused_but_passes_a_dry_run(api):
    role = {"metadata": {"name": "a"}, "rules": [{"verbs": ["x" * 1_600_000], "apiGroups": [""], "resources": ["x"]}]}
    roles = "/apis/rbac.authorization.k8s.io/v1/namespaces/{ns}/roles"
    assert api.post(roles, role, dryRun="All").code == 201
    assert api.post(roles, role)["message"] == "etcdserver: request is too large"
