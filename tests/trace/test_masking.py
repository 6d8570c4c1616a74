"""A trace is kept by CI and passed around, so no secret may be in its file."""

import base64
import json

import pytest

import kubesim

from support.http import Api
from support.objects import config_map
from support.traces import document_in, secret, steps_on
from support.workloads import pod

SECRETS = "/api/v1/namespaces/default/secrets"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def spill_secrets(kube, api):
    """In every way that is known. Returns them."""
    first = secret(stringData={"password": "first-password", "pin": "q7Zx", "quoted": 'say "open"\nsesame'})
    api.post(SECRETS, first | {"metadata": {"name": "db", "annotations": {LAST_APPLIED: json.dumps(first)}}}).ok()
    api.patch(f"{SECRETS}/db", {"data": {"password": encoded("merged-password")}}).ok()
    api.patch(f"{SECRETS}/db", [{"op": "add", "path": "/data/pin", "value": encoded("w8Yk")}], "json").ok()
    api.apply(f"{SECRETS}/other", json.dumps(secret("other", stringData={"a": "applied-password"})), "helm").ok()
    api.post(SECRETS, secret("not valid", stringData={"a": "refused-password"}))
    api.post("/api/v1/namespaces/default/configmaps", secret(stringData={"a": "misdirected-password"}))
    kube.admit("secrets", lambda asked: asked.object["data"].update(added=encoded("injected-password")), mutating=True)
    kube.apply("apiVersion: v1\nkind: Secret\nmetadata: {name: third}\ndata: {a: eWFtbC1wYXNzd29yZA==}\n")
    kube.create(config_map("copy", url="postgres://me:first-password@db", json=json.dumps('say "open"\nsesame')))
    kube.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "app"}})
    token = api.post("/api/v1/namespaces/default/serviceaccounts/app/token", {"spec": {}}).ok()["status"]["token"]
    api.post("/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": "reviewed-token"}}).ok()
    admin_token = api._headers()["Authorization"].removeprefix("Bearer ")
    kube.create(pod())
    kube.set_logs("web", f"merged-password {token} {admin_token}\n")
    sorts = ("first", "merged", "applied", "refused", "misdirected", "injected", "yaml")
    return [*(f"{sort}-password" for sort in sorts), "q7Zx", "w8Yk", "sesame", "reviewed-token", token, admin_token]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_secrets_and_tokens_are_in_the_file_only_if_asked_for(is_recorded, tmp_path):
    with kubesim.Cluster(controllers="none", trace=is_recorded) as kube, Api(kube.kubeconfig) as api:
        values = spill_secrets(kube, api)
        masked, shown = kube.trace(tmp_path / "masked.html"), kube.trace(tmp_path / "shown.html", show_secrets=True)

    def found_in(path):
        text = path.read_text(encoding="utf-8")
        return [value for value in values if value in text or encoded(value) in text]

    assert found_in(masked) == []
    assert found_in(shown) == values
    assert shown.stat().st_mode & 0o777 == 0o600


def test_a_masked_value_still_shows_that_it_changed_and_where_it_went(bare, tmp_path):
    bare.create(secret(stringData={"password": "first-password", "namespace": "default"}))
    bare.patch("secret", "db", {"stringData": {"password": "second-password"}})
    bare.create(config_map("copy", url="db://second-password@default"))
    document = document_in(bare.trace(tmp_path / "trace.html"))

    created, changed = steps_on(document, "secrets", "default/db")
    (label,) = (edit[1] for edit in changed["edits"] if edit[0] == ["data", "password"])
    assert label != created["state"]["data"]["password"]
    assert steps_on(document, "configmaps", "default/copy")[0]["state"]["data"] == {"url": f"db://{label}@default"}
