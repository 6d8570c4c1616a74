"""Who may approve and sign certificate requests, and what they may not ask for."""

import base64

from ..gocompat.text import quote
from ..meta.objects import Object, dig, same
from ..meta.users import MASTERS, Access
from ..rest.backend import Authorizer
from ..rest.informer import InformerFactory
from .plugin import CREATE, UPDATE, Attributes, Plugin

_GROUP = "certificates.k8s.io"
_REQUESTS = f"certificatesigningrequests.{_GROUP}"
_CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client"


class _SignerCheck(Plugin):
    def __init__(self, informer: InformerFactory, *, authorizer: Authorizer) -> None:
        super().__init__(informer)
        self.authorizer = authorizer

    def demand(self, attributes: Attributes, verb: str) -> None:
        signer, user = dig(attributes.old, "spec", "signerName"), attributes.request.user
        names = (signer, f"{signer.partition('/')[0]}/*")
        if not any(self.authorizer.allows(Access(user, verb, _GROUP, "*", "signers", name=name)) for name in names):
            raise attributes.forbid(f"user not permitted to {verb} requests with signerName {quote(signer)}")


class CertificateApproval(_SignerCheck):
    concerns = {f"{_REQUESTS}/approval": (UPDATE,)}

    async def validate(self, attributes: Attributes) -> None:
        self.demand(attributes, "approve")


class CertificateSigning(_SignerCheck):
    concerns = {f"{_REQUESTS}/status": (UPDATE,)}

    async def validate(self, attributes: Attributes) -> None:
        if not same(attributes.new["status"], dig(attributes.old, "status")):
            self.demand(attributes, "sign")


class CertificateSubjectRestriction(Plugin):
    concerns = {_REQUESTS: (CREATE,)}

    async def validate(self, attributes: Attributes) -> None:
        spec = attributes.new["spec"]
        if spec["signerName"] == _CLIENT_SIGNER and MASTERS in _organizations(spec):
            raise attributes.forbid(f"use of {_CLIENT_SIGNER} signer with {MASTERS} group is not allowed")


def _organizations(spec: Object) -> list[str | bytes]:
    """Validation has already read the request."""
    from cryptography import x509

    subject = x509.load_pem_x509_csr(base64.b64decode(spec["request"])).subject
    return [found.value for found in subject.get_attributes_for_oid(x509.NameOID.ORGANIZATION_NAME)]
