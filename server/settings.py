"""Everything that can be chosen about a cluster."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..registry.catalog.settings import SettingError, Settings
from ..registry.gocompat.booleans import BOOLEANS

CONTEXT = "kubesim"  # the name of the context and of the cluster in a kubeconfig
KIND_CONTEXT = "kind-kind"  # in its place, with the profile `kind`


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(Settings):
    bind_address: str = "127.0.0.1"
    port: int = 0  # any free one
    data: Path | None = None
    controllers: str = "all"
    nodes: int | None = None  # one if the kubelet runs, else none
    default_outcome: str | None = None
    default_usage: Mapping[str, str | float] = field(default_factory=dict)
    programs: Mapping[str, object] = field(default_factory=dict)  # by image
    program_files: tuple[Path, ...] = ()
    sandbox: str = "auto"
    imports: tuple[Path, ...] = ()
    unmapped_webhooks: str = "fail"
    dials_urls: bool = True
    trace: bool = False
    # For envtest, which brings its own certificates.
    serving_certificate: tuple[Path, Path] | None = None  # and its key
    client_ca: Path | None = None

    def __post_init__(self) -> None:
        if self.profile not in ("", "kind"):
            raise SettingError(f"there is no profile {self.profile!r}: the only one is kind")
        if self.profile and self.nodes == 0:
            raise SettingError("the profile kind needs a node")
        if self.max_objects < 1:
            raise SettingError(f"the most objects must be 1 or more, not {self.max_objects}")
        if self.sandbox not in ("auto", "on", "off"):
            raise SettingError(f"sandbox {self.sandbox!r}: choose auto, on or off")
        if self.unmapped_webhooks not in ("fail", "allow"):
            raise SettingError(f"unmapped webhooks {self.unmapped_webhooks!r}: choose fail or allow")
        for name, url in self.services.items():
            if name.count("/") != 1 or not url.startswith("https://"):
                raise SettingError(f"service {name}={url}: write it as NAMESPACE/NAME=https://HOST:PORT")


def words(values: str | Iterable[str]) -> tuple[str, ...]:
    """The items of a flag that may be repeated, and may have commas."""
    joined = values if isinstance(values, str) else ",".join(values)
    return tuple(filter(None, map(str.strip, joined.split(","))))


def pairs(values: str | Iterable[str]) -> dict[str, str]:
    """From `name=value,other=value`."""
    return dict(pair.partition("=")[::2] for pair in words(values))


def switches(values: str | Iterable[str]) -> dict[str, bool]:
    """From `name=true,other=false`."""
    found = {}
    for name, _, value in (pair.partition("=") for pair in words(values)):
        if value not in ("", "true", "false"):
            raise SettingError(f"runtime config {name}={value}: the value must be true or false")
        found[name] = value != "false"
    return found


def gate_switches(values: str | Iterable[str] | Mapping[str, bool]) -> dict[str, bool]:
    """From `A=true,kube:B=false`, as the real server reads --feature-gates."""
    if isinstance(values, Mapping):
        return dict(values)
    found = {}
    for name, equals, value in (map(str.strip, pair.partition("=")) for pair in words(values)):
        if not equals:
            raise SettingError(f"missing bool value for {name}")
        if value not in BOOLEANS:
            raise SettingError(f"invalid value of {name}={value}: it must be true or false")
        found[name.removeprefix("kube:")] = BOOLEANS[value]
    return found
