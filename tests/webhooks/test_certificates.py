"""A webhook's certificate is judged as Go judges it."""

import base64
import re
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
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
SIGNS_ONLY = x509.KeyUsage(*(place == 5 for place in range(9)))
AUTHORITY = x509.BasicConstraints(True, None)
FOR_CLIENTS = x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH])
UNHEARD_OF = x509.UnrecognizedExtension(x509.ObjectIdentifier("1.2.3"), b"")
UNKNOWN = "x509: certificate signed by unknown authority"


def issued(*names, by=None, having=(), days_left=1, subject=HOST):
    """A server presents it with those above it, but for the root, which is its `bundle`."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={subject}")
    end = datetime.now(UTC) + timedelta(days_left)
    builder = x509.CertificateBuilder(by.name if by else subject, subject, key.public_key(), 1, end - timedelta(2), end)
    for extension in [*having, *([x509.SubjectAlternativeName(map(x509.DNSName, names))] if names else [])]:
        builder = builder.add_extension(extension, True)
    pem = serialization.Encoding.PEM
    own = builder.sign(by.key if by else key, hashes.SHA256()).public_bytes(pem)
    return SimpleNamespace(
        key=key,
        name=subject,
        bundle=by.bundle if by else base64.b64encode(own).decode(),
        certificate_pem=own.decode() + (by.certificate_pem if by and by.is_issued else ""),
        is_issued=bool(by),
        key_pem=key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    )


def under(*authorities, **options):
    """Each authority is given by its extensions, the root first."""
    above = None
    for number, having in enumerate(authorities):
        above = issued(by=above, having=having, subject=f"authority-{number}")
    return issued(HOST, by=above, **options)


def trusting(other, leaf):
    return SimpleNamespace(**vars(leaf) | {"bundle": other.bundle})


def only_for(domain):
    return x509.NameConstraints([x509.DNSName(domain)], None)


CASES = [
    (issued("*.OPS.svc"), CALLED),
    (issued(), "x509: certificate relies on legacy Common Name field, use SANs instead"),
    (issued("g*.ops.svc", "*.svc"), f"x509: certificate is valid for g*.ops.svc, *.svc, not {HOST}"),
    (issued(HOST, days_left=-1), "x509: certificate has expired or is not yet valid: current time T is after T"),
    (issued(HOST, having=[FOR_CLIENTS]), "specifies an incompatible key usage"),
    (issued(HOST, having=[UNHEARD_OF]), "x509: unhandled critical extension"),
    (issued(HOST, having=[AUTHORITY, SIGNS_ONLY]), CALLED),
    (under([AUTHORITY], having=[SIGNS_ONLY]), CALLED),
    (under([AUTHORITY, only_for("svc")], [AUTHORITY, SIGNS_ONLY]), CALLED),
    (under([AUTHORITY, only_for("ps.svc")]), "is not authorized to sign for this name"),
    (under([AUTHORITY, FOR_CLIENTS]), "specifies an incompatible key usage"),
    (under([x509.BasicConstraints(True, 0)], [AUTHORITY]), "too many intermediates for path length constraint"),
    (under([AUTHORITY], []), UNKNOWN),
    (under([AUTHORITY, x509.KeyUsage(*(place == 0 for place in range(9)))]), UNKNOWN),
    (trusting(under([AUTHORITY]), under([AUTHORITY])), UNKNOWN),
    (trusting(issued(HOST), issued(HOST)), UNKNOWN),
    (trusting(SimpleNamespace(bundle=""), issued(HOST)), UNKNOWN),
]


def answer_through(api, config):
    with registered(api, "validating", hook(api, config)):
        return api.post(CONFIG_MAPS, config_map())["message"]


@pytest.mark.parametrize(("leaf", "ending"), CASES)
def test_the_certificate_of_a_service(leaf, ending):
    with (
        WebhookServer(leaf=leaf) as server,
        kubesim.Cluster(controllers="none", services={"ops/guard": server.url}) as cluster,
        Api(cluster.kubeconfig) as api,
    ):
        server.handlers["/check"] = deny()
        service = {"namespace": "ops", "name": "guard", "path": "/check"}

        answer = answer_through(api, {"service": service, "caBundle": leaf.bundle})

        assert re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "T", answer).endswith(ending)
        assert bool(server.requests) == (ending == CALLED)


def test_an_address_must_be_among_the_addresses_and_not_the_names(api):
    with WebhookServer(leaf=issued("127.0.0.1")) as server:
        answer = answer_through(api, server.client_config(deny()) | {"caBundle": server.leaf_bundle})

    assert answer.endswith("x509: cannot validate certificate for 127.0.0.1 because it doesn't contain any IP SANs")


@pytest.mark.filterwarnings("error")
def test_an_authority_may_have_the_serial_number_zero(api):
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    leaf = issued(by=issued(having=[AUTHORITY], subject="root"), having=[loopback])
    root = ssl.PEM_cert_to_DER_cert(base64.b64decode(leaf.bundle).decode())
    version_and_serial = b"\xa0\x03\x02\x01\x02\x02\x01"
    renumbered = root.replace(version_and_serial + b"\x01", version_and_serial + b"\x00")
    assert renumbered != root
    bundle = base64.b64encode(ssl.DER_cert_to_PEM_cert(renumbered).encode()).decode()
    with WebhookServer(leaf=leaf) as server:
        assert answer_through(api, server.client_config(deny()) | {"caBundle": bundle}).endswith(CALLED)


def test_a_bundle_may_hold_other_text_but_needs_a_certificate(api, server):
    def with_bundle(content):
        return answer_through(api, server.client_config(deny()) | {"caBundle": base64.b64encode(content).decode()})

    assert with_bundle("# für Tests\n".encode() + base64.b64decode(server.ca_bundle)).endswith(CALLED)
    assert with_bundle(b"\n").endswith("unable to load root certificates: unable to parse bytes as PEM block")
