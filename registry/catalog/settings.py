"""What a registry can be told at its start."""

from collections.abc import Mapping
from dataclasses import dataclass, field

DEFAULT_SERVICE_RANGE = "10.96.0.0/16"
DEFAULT_MAX_OBJECTS = 250_000  # Kubernetes itself supports 150,000 pods


class SettingError(ValueError):
    """A setting that cannot be used. The text says which, and what would be right."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    kubernetes_version: str = ""  # without it, that of the stored objects, or else the default one
    feature_gates: Mapping[str, bool] = field(default_factory=dict)
    service_cluster_ip_range: str = DEFAULT_SERVICE_RANGE  # one range, or one of each family with a comma between
    enable_admission_plugins: tuple[str, ...] = ()
    disable_admission_plugins: tuple[str, ...] = ()
    runtime_config: Mapping[str, bool] = field(default_factory=dict)  # group versions switched on or off
    services: Mapping[str, str] = field(default_factory=dict)  # `namespace/name` to the URL where it really listens
    max_objects: int = DEFAULT_MAX_OBJECTS
    profile: str = ""  # another tool whose clusters this one is to look like
    service_account_issuer: str = "https://kubernetes.default.svc"
    service_account_signing_key: str = ""  # PEM; without it, one is made when first needed
