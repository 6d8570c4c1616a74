"""Certificate signing requests are approved, signed and cleared away."""

import base64
import json
import ssl
from contextlib import closing
from datetime import timedelta
from http.client import HTTPSConnection

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.workloads import conditions, run, status

CLIENT, KUBELET = "kubernetes.io/kube-apiserver-client", "kubernetes.io/kube-apiserver-client-kubelet"
SERVING = "kubernetes.io/kubelet-serving"
NODE = "CN=system:node:a,O=system:nodes"
SIGNS = ["digital signature"]


def request(signer=CLIENT, subject="CN=jane", usages=("client auth",), hosts=(), key=None, **spec):
    builder = x509.CertificateSigningRequestBuilder(x509.Name.from_rfc4514_string(subject))
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
    if hosts:
        builder = builder.add_extension(x509.SubjectAlternativeName(list(map(x509.DNSName, hosts))), critical=False)
    pem = builder.sign(key or ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(
        serialization.Encoding.PEM
    )
    spec |= {"signerName": signer, "usages": list(usages), "request": base64.b64encode(pem).decode()}
    kind = {"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest"}
    return kind | {"metadata": {"name": "web"}, "spec": spec}


def decide(kube, obj, verdict="Approved"):
    kube.create(obj)
    kube.patch("csr", "web", {"status": {"conditions": [{"type": verdict, "status": "True"}]}}, subresource="approval")
    kube.settle()


def issued(kube):
    return x509.load_pem_x509_certificate(base64.b64decode(status(kube, "csr")["certificate"]))


@pytest.mark.parametrize(
    ("seconds", "lifetime"), [(600, timedelta(minutes=15)), (None, timedelta(365)), (2**31 - 1, timedelta(365))]
)
def test_approved_request_is_signed_by_the_clusters_authority(kube, seconds, lifetime):
    decide(kube, request(expirationSeconds=seconds))
    certificate, authority = issued(kube), kube.get("configmap", "kube-root-ca.crt")["data"]["ca.crt"]
    certificate.verify_directly_issued_by(x509.load_pem_x509_certificate(authority.encode()))
    assert certificate.subject.rfc4514_string() == "CN=jane"
    assert certificate.not_valid_after_utc - certificate.not_valid_before_utc == lifetime
    assert not certificate.extensions.get_extension_for_class(x509.BasicConstraints).value.ca


def test_serving_certificate_has_the_hosts(kube):
    decide(kube, request(SERVING, NODE, [*SIGNS, "server auth"], ["a.example"]))
    assert [*issued(kube).extensions.get_extension_for_class(x509.SubjectAlternativeName).value] == [
        x509.DNSName("a.example")
    ]


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ((CLIENT, "CN=jane", ["server auth"]), "invalid usage for client certificate: server auth"),
        ((CLIENT, "CN=jane", SIGNS), "missing required usage for client certificate: client auth"),
        ((KUBELET, "CN=jane"), "subject organization is not system:nodes"),
        ((KUBELET, NODE, SIGNS, ["a"]), "DNS subjectAltNames are not allowed"),
        ((SERVING, NODE), "DNS or IP subjectAltName is required"),
        ((SERVING, NODE, SIGNS, ["a"]), "usages did not match [digital signature key encipherment server auth]"),
    ],
)
def test_signer_fails_a_request_that_breaks_its_rules(kube, arguments, fault):
    decide(kube, request(*arguments))
    assert conditions(kube, "csr")["Failed"] == "True SignerValidationFailure"
    assert status(kube, "csr")["conditions"][-1]["message"] == fault


def test_kubelets_request_is_approved_for_a_sender_with_the_right(kube):
    run(kube, request(KUBELET, NODE, [*SIGNS, "client auth"]))
    assert conditions(kube, "csr") == {"Approved": "True AutoApproved"}
    assert issued(kube).subject.rfc4514_string() == NODE


@pytest.mark.parametrize(("verdict", "hours"), [("Approved", 1), ("Denied", 1), (None, 24)])
def test_old_request_is_deleted(kube, verdict, hours):
    decide(kube, request(), verdict) if verdict else kube.create(request())
    kube.clock.advance(hours * 3600 - 100)
    assert ("certificate" in status(kube, "csr")) == (verdict == "Approved")
    kube.clock.advance(100)
    assert kube.list("csr") == []


def test_request_to_another_signer_waits_for_it(kube):
    decide(kube, request("example.com/signer"))
    kube.clock.advance(timedelta(days=2))
    assert "certificate" not in status(kube, "csr")


def test_issued_certificate_logs_in_as_its_subject(kube, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    decide(kube, request(subject="CN=jane,O=developers", key=key))
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (chain := tmp_path / "jane.pem").write_bytes(issued(kube).public_bytes(form[0]) + key.private_bytes(*form))
    context = ssl.create_default_context(cadata=kube.get("configmap", "kube-root-ca.crt")["data"]["ca.crt"])
    context.load_cert_chain(chain)
    with closing(HTTPSConnection(kube.url.removeprefix("https://"), context=context, timeout=30)) as connection:
        connection.request(
            "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}", {"Content-Type": "application/json"}
        )
        user = json.load(connection.getresponse())["status"]["userInfo"]
    assert (user["username"], user["groups"]) == ("jane", ["developers", "system:authenticated"])
