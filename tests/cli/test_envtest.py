"""The stand-ins, started as controller-runtime starts the real programs."""

import http.client
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.programs import kubesim


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("envtest") / "with space"
    assert kubesim("envtest", folder).stdout.splitlines()[:3] == [
        f"export KUBEBUILDER_ASSETS='{folder}'",
        f"export TEST_ASSET_ETCD='{folder}/etcd'",
        f"export TEST_ASSET_KUBE_APISERVER='{folder}/kube-apiserver'",
    ]
    return folder


def issue(folder, name, subject, authority=None):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(subject)
    signer, issuer = authority or (key, subject)
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - timedelta(1), now + timedelta(1)
    )
    builder = builder.add_extension(x509.BasicConstraints(ca=not authority, path_length=None), True)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / f"{name}.crt").write_bytes(builder.sign(signer, hashes.SHA256()).public_bytes(pem))
    (folder / f"{name}.key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return key, subject


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ask(connection, path, body=None):
    with closing(connection):
        connection.request("POST" if body else "GET", path, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.parametrize("program", ["etcd", "kube-apiserver"])
def test_help_exits_and_offers_no_insecure_port(assets, program):
    assert "--insecure-port" not in subprocess.check_output([assets / program, "--help"], text=True, timeout=20)


def test_etcd_is_healthy_and_ends_with_its_parent(assets):
    port = free_port()
    script = f'"$0" --listen-client-urls=http://127.0.0.1:{port} --unsafe-no-fsync=true & read line'
    with subprocess.Popen(["sh", "-c", script, assets / "etcd"], stdin=subprocess.PIPE):
        eventually(lambda: listens(port))
        assert ask(http.client.HTTPConnection("127.0.0.1", port), "/health")[0] == 200
    eventually(lambda: not listens(port))


def test_the_api_server_uses_envtests_certificates_and_runs_no_controller(assets, tmp_path):
    issue(tmp_path, "apiserver", "CN=localhost", issue(tmp_path, "serving-ca", "CN=serving"))
    issue(tmp_path, "client", "CN=jo,O=system:masters", issue(tmp_path, "client-ca", "CN=clients"))
    signing_key, _ = issue(tmp_path, "sa", "CN=sa")
    port = free_port()
    flags = f"""--bind-address=127.0.0.1 --secure-port={port} --cert-dir=. --client-ca-file=client-ca.crt
        --authorization-mode=RBAC --allow-privileged=true --disable-admission-plugins=ServiceAccount
        --etcd-servers=http://127.0.0.1:1 --service-account-issuer=https://issuer.test/
        --service-account-key-file=sa.crt --service-account-signing-key-file=sa.key
        --service-cluster-ip-range=10.0.0.0/24 --profiling --v=2"""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.load_verify_locations(tmp_path / "serving-ca.crt")

    def api(path, body=None):
        return ask(http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=20), path, body)

    environment = {name: value for name, value in os.environ.items() if name != "KUBESIM_CONTROLLERS"}
    options = {"cwd": tmp_path, "env": environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([assets / "kube-apiserver", *flags.split()], **options) as server, ExitStack() as stack:
        stack.callback(server.kill)
        eventually(lambda: listens(port))
        assert (api("/healthz")[0], api("/api/v1/nodes")[0]) == (200, 403)
        tls.load_cert_chain(tmp_path / "client.crt", tmp_path / "client.key")
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        assert json.loads(api(accounts)[1])["items"] == json.loads(api("/api/v1/nodes")[1])["items"] == []
        api(accounts, {"metadata": {"name": "a"}})
        token = json.loads(api(f"{accounts}/a/token", {"spec": {"audiences": ["x"]}})[1])["status"]["token"]
        assert jwt.decode(token, signing_key.public_key(), ["ES256"], audience="x")["iss"] == "https://issuer.test/"
        server.terminate()
        assert server.wait(20) == 0
        assert server.stderr.read() == "warning: kubesim ignores --profiling=true\nwarning: kubesim ignores --v=2\n"


@contextmanager
def running(program, port, *flags):
    with subprocess.Popen([program, *flags]) as process:
        try:
            eventually(lambda: listens(port))
            yield
        finally:
            process.kill()


def test_objects_last_as_long_as_etcds_folder(assets, tmp_path):
    issue(tmp_path, "apiserver", "CN=localhost")
    issue(tmp_path, "client", "CN=jo,O=system:masters", issue(tmp_path, "client-ca", "CN=clients"))
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    tls.load_cert_chain(tmp_path / "client.crt", tmp_path / "client.key")
    etcd_port = free_port()
    etcd = f"http://127.0.0.1:{etcd_port}"

    def start_and_create():
        port = free_port()
        files = f"--cert-dir={tmp_path}", f"--client-ca-file={tmp_path}/client-ca.crt"
        with running(assets / "kube-apiserver", port, f"--secure-port={port}", f"--etcd-servers={etcd}", *files):
            connection = http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=20)
            return ask(connection, "/api/v1/namespaces", {"metadata": {"name": "kept"}})[0]

    with running(assets / "etcd", etcd_port, f"--listen-client-urls={etcd}", f"--data-dir={tmp_path}/etcd"):
        assert [start_and_create(), start_and_create()] == [201, 409]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only a terminal shows it")
def test_a_message_reaches_the_suites_output_though_envtest_discards_it(assets):
    suite = [
        "sh",
        "-c",
        '"$0" --service-account-signing-key-file=missing.key 2>/dev/null & wait',
        assets / "kube-apiserver",
    ]

    done = subprocess.run(suite, capture_output=True, text=True, start_new_session=True, timeout=60)

    assert done.stderr == "error: kubesim: [Errno 2] No such file or directory: 'missing.key'\n"


def test_a_copy_of_the_command_acts_as_the_stand_in_that_it_is_named_for(tmp_path):
    """Which is how they are made on Windows."""
    copy = shutil.copy(shutil.which("kubesim", path=sysconfig.get_path("scripts")), tmp_path / "etcd.exe")

    assert "stand-in for etcd" in subprocess.check_output([copy, "--help"], text=True, timeout=60)


def test_real_programs_are_not_overwritten(tmp_path):
    (tmp_path / "etcd").write_bytes(b"\x7fELF")
    assert "is not kubesim's" in kubesim("envtest", tmp_path).stderr
    assert (tmp_path / "etcd").read_bytes() == b"\x7fELF"
