import asyncio
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from kubesim.server.certificates import Pair, new_authority
from kubesim.server.instance import Instance
from kubesim.server.settings import ClusterSettings

from support.http import Api
from support.users import whoami


def client_certificate(authority, subject):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    builder = x509.CertificateBuilder(
        authority.certificate.subject,
        x509.Name.from_rfc4514_string(subject),
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(hours=1),
        now + timedelta(hours=1),
    )
    signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.key.public_key())
    return Pair(builder.add_extension(signer, critical=False).sign(authority.key, hashes.SHA256()), key)


@pytest.fixture
async def present(tmp_path):
    """Shows a certificate to a server, and tells whom it took the client for."""
    authority = new_authority()
    (tmp_path / "ca.pem").write_text(authority.certificate_pem)
    instance = Instance(ClusterSettings(controllers="none", client_ca=tmp_path / "ca.pem"))
    await instance.start()
    instance.write_kubeconfig(tmp_path / "kubeconfig")

    def ask(subject, signer):
        pair = client_certificate(signer, subject)
        (tmp_path / "client.pem").write_text(pair.certificate_pem + pair.key_pem)
        with Api(tmp_path / "kubeconfig") as api:
            api.tls.load_cert_chain(tmp_path / "client.pem")
            return whoami(api, {"Authorization": ""})

    yield lambda subject, signer=authority: asyncio.to_thread(ask, subject, signer)
    await instance.stop()


async def test_certificate_names_the_user_and_the_groups(present):
    user = await present("CN=ann,O=ops,O=dev")

    assert user["username"] == "ann"
    assert sorted(user["groups"]) == ["dev", "ops", "system:authenticated"]


async def test_certificate_without_a_name_is_anonymous(present):
    assert await present("O=system:masters") == 403


async def test_certificate_of_an_unknown_authority_gets_no_connection(present):
    with pytest.raises((ssl.SSLError, ConnectionError)):
        await present("CN=ann,O=system:masters", new_authority())
