import json
from contextlib import closing

import pytest

from support.http import Api
from support.objects import CONFIG_MAPS
from support.programs import serving

GUARDED = ["/", "/api", "/apis", "/openapi/v2", "/openapi/v3", "/metrics", "/openid/v1/jwks", "/no/such", CONFIG_MAPS]
CONTROLS = [f"/kubesim/{name}" for name in ("snapshot", "restore", "fail", "advance", "requests", "history", "no-such")]


@pytest.mark.parametrize(("method", "path"), [*(("GET", p) for p in GUARDED), *(("POST", p) for p in CONTROLS)])
def test_every_route_needs_credentials(api, method, path):
    assert api.request(method, path, headers={"Authorization": ""}).code == 403
    assert api.request(method, path, headers={"Authorization": "Bearer wrong"}).code == 401


@pytest.mark.parametrize("path", ["/healthz", "/livez", "/readyz", "/version"])
def test_health_and_version_are_open(api, path):
    assert api.get(path, headers={"Authorization": ""}).code == 200


def test_no_token_or_secret_reaches_a_log(tmp_path):
    secrets = "/api/v1/namespaces/default/secrets"
    with serving(tmp_path, "--controllers", "none") as (process, kubeconfig), Api(kubeconfig) as api:
        api.post(secrets, {"metadata": {"name": "a"}, "stringData": {"password": "hunter2"}}).ok()
        assert api.patch(f"{secrets}/a", {"stringData": {"password": ["hunter2"]}}).code == 422
        api.get("/api", headers={"Authorization": "Bearer hunter2"}, token="hunter2")
        with closing(api.connect()) as raw:
            raw.send(f"GET / HTTP/1.1\r\nAuthorization: Bearer {api.token}\x00\r\n\r\n".encode())
            assert b" 400 " in raw.sock.recv(100)
        requests = api.post("/kubesim/requests", {}).ok()["result"]
        process.terminate()
        said = "".join(process.communicate()) + json.dumps(requests)
    assert len(requests) == 3
    assert "hunter2" not in said and api.token not in said
