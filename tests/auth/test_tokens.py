import base64
import json
import sqlite3
import time
from contextlib import closing

import jwt
import pytest

import kubesim

from support.consumers import CORE, PODS, pod
from support.http import Api
from support.users import as_user, bearing, whoami

ACCOUNTS = f"{CORE}/serviceaccounts"
ISSUER = "https://kubernetes.default.svc"


def token_for(api, **spec):
    api.post(ACCOUNTS, {"metadata": {"name": "robot"}})
    return api.post(f"{ACCOUNTS}/robot/token", {"spec": spec}).ok()["status"]["token"]


def test_the_keys_are_named_where_a_pod_can_reach_them(api):
    configuration = api.get("/.well-known/openid-configuration", headers={"Host": "kubernetes.default.svc"}).ok()
    assert configuration["jwks_uri"] == "https://kubernetes.default.svc/openid/v1/jwks"


def test_token_is_verified_with_the_published_key(api):
    token = token_for(api, audiences=["vault"])
    configuration = api.get("/.well-known/openid-configuration").ok()
    keys = api.get("/openid/v1/jwks")

    assert configuration["jwks_uri"] == f"https://{api.address}/openid/v1/jwks"
    assert keys.headers["Content-Type"] == "application/jwk-set+json"
    key = jwt.PyJWKSet.from_json(keys.body)[jwt.get_unverified_header(token)["kid"]]
    algorithms = configuration["id_token_signing_alg_values_supported"]
    claims = jwt.decode(token, key, algorithms, audience="vault", issuer=configuration["issuer"])
    assert claims["sub"] == f"system:serviceaccount:{api.ns}:robot"
    assert "d" not in json.loads(keys.body)["keys"][0]


def test_only_service_accounts_may_read_the_keys_by_default(api):
    assert api.get("/openid/v1/jwks", headers=bearing(token_for(api))).code == 200
    assert api.get("/openid/v1/jwks", headers=as_user("ann")).code == 403


def test_token_survives_a_restart_with_a_data_file(tmp_path):
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as first, Api(first.kubeconfig) as api:
        token = token_for(api)
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as second, Api(second.kubeconfig) as api:
        assert whoami(api, bearing(token))["username"] == "system:serviceaccount:default:robot"


def test_token_of_another_issuer_is_refused_though_the_key_is_the_same(tmp_path):
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as first, Api(first.kubeconfig) as api:
        claims = jwt.decode(token_for(api), options={"verify_signature": False})
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        key = dict(database.execute("SELECT name, value FROM settings"))["service_account_signing_key"]
    ours, theirs = (jwt.encode(claims | {"iss": issuer}, key, "ES256") for issuer in (ISSUER, "https://example.com"))
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as second, Api(second.kubeconfig) as api:
        assert whoami(api, bearing(ours))["uid"]
        assert whoami(api, bearing(theirs)) == 401


def test_token_of_another_cluster_is_refused(api, own_api):
    token_for(own_api)
    assert whoami(own_api, bearing(token_for(api))) == 401


def test_token_expires_by_the_wall_clock(bare, own_api, monkeypatch):
    token = token_for(own_api, expirationSeconds=600)
    bare.clock.advance(3600)
    assert whoami(own_api, bearing(token))["uid"]

    later = time.time() + 700
    monkeypatch.setattr(time, "time", lambda: later)
    assert whoami(own_api, bearing(token)) == 401


def test_token_ends_with_the_pod_it_is_bound_to(api):
    api.post(PODS, pod(serviceAccountName="robot")).ok()
    token = token_for(api, boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": "web"})
    assert whoami(api, bearing(token))["extra"]["authentication.kubernetes.io/pod-name"] == ["web"]

    api.delete(f"{PODS}/web").ok()
    api.post(PODS, pod(serviceAccountName="robot")).ok()

    assert whoami(api, bearing(token)) == 401


def encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=").decode()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda header, claims, signature: f"{header}.{claims}.",
        lambda header, claims, signature: f"{encoded({'alg': 'none'})}.{claims}.",
        lambda header, claims, signature: f"{header}.{encoded({'iss': ISSUER, 'sub': 'admin'})}.{signature}",
        lambda header, claims, signature: f"{encoded([])}.{claims}.{signature}",
        lambda header, claims, signature: f"{header}.{claims}",
        lambda header, claims, signature: "\xff.\xfe.\xfd",
    ],
)
def test_damaged_token_is_unauthorized(api, spoil):
    assert whoami(api, bearing(spoil(*token_for(api).split(".")))) == 401
