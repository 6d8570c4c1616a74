"""What a signing request holds, and what each built-in signer demands of it."""

import base64
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cryptography import x509

from ...registry.gocompat.pem import pem_blocks
from ...registry.meta.objects import Object

REQUESTS = "certificatesigningrequests.certificates.k8s.io"
KUBELET_CLIENT = "kubernetes.io/kube-apiserver-client-kubelet"

_KEY_USAGES = {"digital signature", "key encipherment"}
_NAME_KINDS = {
    x509.DNSName: "DNS",
    x509.RFC822Name: "Email",
    x509.IPAddress: "IP",
    x509.UniformResourceIdentifier: "URI",
}


class SigningRequest(NamedTuple):
    content: x509.CertificateSigningRequest
    alternative_names: list[x509.GeneralName]
    usages: list[str]

    @classmethod
    def of(cls, obj: Object) -> "SigningRequest":
        """Raises ValueError for a malformed subject or extension, which validation does not look into."""
        content = x509.load_der_x509_csr(pem_blocks(base64.b64decode(obj["spec"]["request"]))[0].data)
        try:
            extensions = [found.value for found in content.extensions]
        except (x509.DuplicateExtension, x509.UnsupportedGeneralNameType) as error:
            raise ValueError(error) from None
        names = (name for found in extensions if isinstance(found, x509.SubjectAlternativeName) for name in found)
        return cls(content, [name for name in names if type(name) in _NAME_KINDS], obj["spec"]["usages"])

    @property
    def common_name(self) -> str:
        return ["", *self.subject_values(x509.NameOID.COMMON_NAME)][-1]

    @property
    def name_kinds(self) -> set[str]:
        return {_NAME_KINDS[type(name)] for name in self.alternative_names}

    def subject_values(self, attribute: x509.ObjectIdentifier) -> list[str]:
        return [str(found.value) for found in self.content.subject.get_attributes_for_oid(attribute)]


def _client_faults(request: SigningRequest) -> Iterator[str]:
    for usage in request.usages:
        if usage not in (*_KEY_USAGES, "client auth"):
            yield f"invalid usage for client certificate: {usage}"
    if "client auth" not in request.usages:
        yield "missing required usage for client certificate: client auth"


def _kubelet_client_faults(request: SigningRequest) -> Iterator[str]:
    yield from _organization_faults(request)
    yield from _name_faults(request, "DNS", "Email", "IP", "URI")
    yield from _common_name_faults(request)
    yield from _usage_faults(request, "client auth")


def _kubelet_serving_faults(request: SigningRequest) -> Iterator[str]:
    yield from _organization_faults(request)
    if request.name_kinds.isdisjoint(("DNS", "IP")):
        yield "DNS or IP subjectAltName is required"
    yield from _name_faults(request, "Email", "URI")
    yield from _usage_faults(request, "server auth")
    yield from _common_name_faults(request)


def _organization_faults(request: SigningRequest) -> Iterator[str]:
    if request.subject_values(x509.NameOID.ORGANIZATION_NAME) != ["system:nodes"]:
        yield "subject organization is not system:nodes"


def _common_name_faults(request: SigningRequest) -> Iterator[str]:
    if not request.common_name.startswith("system:node:"):
        yield "subject common name does not begin with system:node:"


def _name_faults(request: SigningRequest, *barred: str) -> Iterator[str]:
    return (f"{kind} subjectAltNames are not allowed" for kind in barred if kind in request.name_kinds)


def _usage_faults(request: SigningRequest, purpose: str) -> Iterator[str]:
    wanted = _KEY_USAGES | {purpose}
    if {*request.usages, "key encipherment"} != wanted:
        yield f"usages did not match [{' '.join(sorted(wanted))}]"


FAULTS_BY_SIGNER: dict[str, Callable[[SigningRequest], Iterator[str]]] = {
    "kubernetes.io/kube-apiserver-client": _client_faults,
    KUBELET_CLIENT: _kubelet_client_faults,
    "kubernetes.io/kubelet-serving": _kubelet_serving_faults,
}
