"""A signing request's verdict comes through /approval, and its certificate through /status."""

from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from workloads.manifests import KEY, REQUEST, SUBJECT, encoded, faulty_fields, holding, stored, submit

PLURAL = "certificatesigningrequests"
UNSIGNED = x509.CertificateBuilder(SUBJECT, SUBJECT, KEY.public_key(), 1, datetime(2020, 1, 1), datetime(2030, 1, 1))
PEM = UNSIGNED.sign(KEY, None).public_bytes(Encoding.PEM)
APPROVED, ISSUED = {"conditions": holding("Approved")}, {"certificate": encoded(PEM)}


def state(api, path):
    return api.table(path)["rows"][0]["cells"][-1]


def test_request_is_approved_and_then_issued(api):
    path = stored(api, PLURAL)
    assert state(api, path) == "Pending"

    (condition,) = api.patch(f"{path}/approval", {"status": APPROVED | ISSUED}).ok()["status"]["conditions"]
    assert condition["lastTransitionTime"] == condition["lastUpdateTime"] is not None
    assert state(api, path) == "Approved"

    api.patch(f"{path}/status", {"status": ISSUED}).ok()
    assert state(api, path) == "Approved,Issued"


@pytest.mark.parametrize(
    ("subresource", "status", "field"),
    [
        ("approval", {"conditions": holding("Approved", "Denied")}, "status.conditions"),
        ("approval", {"conditions": holding("Denied")}, "status.conditions"),
        ("approval", {"conditions": [{"type": "Approved", "status": "False"}]}, "status.conditions[0].status"),
        ("status", {"conditions": None}, "status.conditions"),
        ("status", {"certificate": encoded(PEM + PEM)}, "status.certificate"),
        ("status", {"certificate": None}, "status.certificate"),
    ],
)
def test_verdict_and_certificate_are_final(api, subresource, status, field):
    path = stored(api, PLURAL)
    api.patch(f"{path}/approval", {"status": APPROVED}).ok()
    api.patch(f"{path}/status", {"status": ISSUED}).ok()

    assert faulty_fields(api.patch(f"{path}/{subresource}", {"status": status})) == {field}


@pytest.mark.parametrize(
    ("status", "field"),
    [(APPROVED, "status.conditions"), ({"certificate": encoded(b"not PEM")}, "status.certificate")],
)
def test_signer_can_neither_approve_nor_issue_junk(api, status, field):
    assert faulty_fields(api.patch(f"{stored(api, PLURAL)}/status", {"status": status})) == {field}


def test_request_must_be_signed_by_its_own_key(api):
    tampered = x509.load_der_x509_csr(REQUEST.public_bytes(Encoding.DER).replace(b"jane", b"root"))

    (cause,) = submit(api, PLURAL, {"spec.request": encoded(tampered.public_bytes(Encoding.PEM))}).causes

    assert cause.endswith("x509: Ed25519 verification failure")
