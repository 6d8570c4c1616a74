"""A webhook's certificate is judged as Go judges it."""

import base64
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import kubesim

from support.admission import CONFIG_MAPS, config_map, hook, registered
from support.http import Api
from support.webhook_server import WebhookServer, deny

HOST = "guard.ops.svc"
CALLED = "denied the request: no"


def self_signed(*names, days_left=1, purpose=x509.oid.ExtendedKeyUsageOID.SERVER_AUTH):
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={HOST}")
    end = datetime.now(UTC) + timedelta(days_left)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, end - timedelta(2), end)
    builder = builder.add_extension(x509.ExtendedKeyUsage([purpose]), False)
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), False)
    pem = serialization.Encoding.PEM
    return SimpleNamespace(
        certificate_pem=builder.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key_pem=key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    )


def answer_through(api, config):
    with registered(api, "validating", hook(api, config)):
        return api.post(CONFIG_MAPS, config_map())["message"]


@pytest.mark.parametrize(
    ("leaf", "ending"),
    [
        (self_signed("*.OPS.svc"), CALLED),
        (self_signed(), "x509: certificate relies on legacy Common Name field, use SANs instead"),
        (self_signed("g*.ops.svc", "*.svc"), f"x509: certificate is valid for g*.ops.svc, *.svc, not {HOST}"),
        (self_signed(HOST, days_left=-1), "x509: certificate has expired or is not yet valid"),
        (self_signed(HOST, purpose=x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH), "specifies an incompatible key usage"),
    ],
)
def test_the_certificate_of_a_service(leaf, ending):
    with (
        WebhookServer(leaf=leaf) as server,
        kubesim.Cluster(controllers="none", services={"ops/guard": server.url}) as cluster,
        Api(cluster.kubeconfig) as api,
    ):
        server.handlers["/check"] = deny()
        service = {"namespace": "ops", "name": "guard", "path": "/check"}

        assert answer_through(api, {"service": service, "caBundle": server.leaf_bundle}).endswith(ending)
        assert bool(server.requests) == (ending == CALLED)


def test_an_address_must_be_among_the_addresses_and_not_the_names(api):
    with WebhookServer(leaf=self_signed("127.0.0.1")) as server:
        answer = answer_through(api, server.client_config(deny()) | {"caBundle": server.leaf_bundle})

    assert answer.endswith("x509: cannot validate certificate for 127.0.0.1 because it doesn't contain any IP SANs")


def test_a_bundle_may_hold_other_text_but_needs_a_certificate(api, server):
    def with_bundle(content):
        return answer_through(api, server.client_config(deny()) | {"caBundle": base64.b64encode(content).decode()})

    assert with_bundle("# für Tests\n".encode() + base64.b64decode(server.ca_bundle)).endswith(CALLED)
    assert with_bundle(b"\n").endswith("unable to load root certificates: unable to parse bytes as PEM block")
