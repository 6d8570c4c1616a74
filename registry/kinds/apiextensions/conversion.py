"""The rules of a definition's conversion."""

import base64
import ssl

from ...admission.webhooks.client_config import validate_client_config, validate_review_versions
from ...crds.definition import holds
from ...gocompat.pem import pem_blocks
from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.objects import Object, dig
from ...meta.rules import present_and_one_of


def validate_conversion(conversion: Object, path: Path, old_crd: Object | None) -> Errors:
    """Messages name the fields as the real server's internal type does."""
    yield from present_and_one_of(conversion["strategy"], path / "strategy", ("None", "Webhook"))
    config, config_path = dig(conversion, "webhook", "clientConfig"), path / "webhookClientConfig"
    versions, versions_path = dig(conversion, "webhook", "conversionReviewVersions"), path / "conversionReviewVersions"
    if conversion["strategy"] != "Webhook":
        for is_set, its_path in ((config is not None, config_path), (versions, versions_path)):
            if is_set:
                yield forbidden(its_path, "should not be set when strategy is not set to Webhook")
        return
    if config is None:
        yield required(config_path, "required when strategy is set to Webhook")
    else:
        yield from validate_client_config(config, config_path)
        if _needs_valid_bundle(old_crd) and (fault := _bundle_fault(config.get("caBundle"))):
            yield invalid(config_path / "caBundle", config["caBundle"], f"unable to load root certificates: {fault}")
    yield from validate_review_versions(versions, versions_path) if versions else [required(versions_path)]


def _needs_valid_bundle(old_crd: Object | None) -> bool:
    """Manifests ship with a placeholder that something fills in later, so only a working definition is held to it."""
    if old_crd is None or not holds(old_crd, "Established"):
        return False
    return not _bundle_fault(dig(old_crd, "spec", "conversion", "webhook", "clientConfig", "caBundle"))


def _bundle_fault(bundle: str | None) -> str:
    if not bundle:
        return ""
    blocks = pem_blocks(base64.b64decode(bundle))
    if not blocks:
        return "unable to parse bytes as PEM block"
    certificates = b"".join(block.data for block in blocks if block.type == "CERTIFICATE")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError):
        return "no valid certificate authority data seen"
    return ""
