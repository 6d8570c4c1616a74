"""The names of signers, such as `example.com/signer-name`."""

from ...gocompat.text import quote
from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.rules import at_most_bytes

LEGACY_SIGNER = "kubernetes.io/legacy-unknown"
MAX_DOMAIN_BYTES = 253
MAX_SIGNER_BYTES = 571


def validate_signer_name(name: str, path: Path) -> Errors:
    if not name:
        yield required(path)
    elif name == LEGACY_SIGNER:
        yield invalid(path, name, "the legacy signerName is not allowed via this API version")
    elif name.count("/") != 1:
        yield invalid(path, name, "must be a fully qualified domain and path of the form 'example.com/signer-name'")
    else:
        domain, rest = name.split("/")
        yield from at_most_bytes(domain, path, MAX_DOMAIN_BYTES)
        yield from _first_bad_label(domain, path, names.dns_label)
        if "." not in domain:
            yield invalid(path, domain, "should be a domain with at least two segments separated by dots")
        yield from _first_bad_label(rest, path, names.dns_subdomain)
        yield from at_most_bytes(name, path, MAX_SIGNER_BYTES)


def _first_bad_label(text: str, path: Path, form: names.Format) -> Errors:
    for label in filter(form, text.split(".")):
        yield from (invalid(path, text, f"validating label {quote(label)}: {fault}") for fault in form(label))
        return
