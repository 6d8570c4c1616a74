"""CSIDriver."""

from collections.abc import Iterator
from typing import Any

from ...meta.field import Errors, Path, duplicate, invalid
from ...meta.objects import Object
from ...meta.rules import immutable, one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults

_SPEC = Path("spec")
_MODES = _SPEC / "volumeLifecycleModes"
_IN_SECRETS, _PERIOD = "serviceAccountTokenInSecrets", "nodeAllocatableUpdatePeriodSeconds"
_GROUP_POLICIES = ("File", "None", "ReadWriteOnceWithFSType")


class CSIDriverStrategy(Strategy):
    gated_fields = {
        "CSIServiceAccountTokenSecrets": (f"spec.{_IN_SECRETS}",),
        "MutableCSINodeAllocatableCount": (f"spec.{_PERIOD}",),
        "VolumeLimitScaling": ("spec.preventPodSchedulingIfMissing",),
    }
    allow_unconditional_update = False
    returns_deleted_object = True
    columns = (
        NAME,
        *(Column(name, "boolean") for name in ("AttachRequired", "PodInfoOnMount", "StorageCapacity")),
        *(Column("TokenRequests"), Column("RequiresRepublish", "boolean"), Column("Modes"), AGE),
    )

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        set_defaults(spec, attachRequired=True, fsGroupPolicy="ReadWriteOnceWithFSType")
        set_defaults(spec, podInfoOnMount=False, storageCapacity=False, requiresRepublish=False, seLinuxMount=False)
        spec["volumeLifecycleModes"] = spec.get("volumeLifecycleModes") or ["Persistent"]

    def changes_generation(self, obj: Object, old: Object) -> bool:
        """It has no generation until its spec first changes."""
        return bool(obj["spec"] != old["spec"])

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from one_of(spec["fsGroupPolicy"], _SPEC / "fsGroupPolicy", _GROUP_POLICIES)
        yield from _validate_token_requests(spec.get("tokenRequests", []))
        for mode in spec["volumeLifecycleModes"]:
            yield from one_of(mode, _MODES, ("Persistent", "Ephemeral"))
        if spec.get(_PERIOD, 10) < 10:
            yield invalid(_SPEC / _PERIOD, spec[_PERIOD], "must be greater than or equal to 10 seconds")
        if _IN_SECRETS in spec and not spec.get("tokenRequests"):
            why = f"{_IN_SECRETS} is set but no tokenRequests are specified"
            yield invalid(_SPEC / _IN_SECRETS, spec[_IN_SECRETS], why)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        spec, before = obj["spec"], old["spec"]
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)
        yield from immutable(spec["attachRequired"], before["attachRequired"], _SPEC / "attachedRequired")  # sic
        yield from immutable(spec["volumeLifecycleModes"], before["volumeLifecycleModes"], _MODES)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        spec = obj["spec"]
        if spec.get("tokenRequests") and _IN_SECRETS not in spec and self.features.on("CSIServiceAccountTokenSecrets"):
            yield (
                f"spec.{_IN_SECRETS} is unset; if supported by this CSI driver, set to true to prevent possible "
                "logging of tokens in volume attributes"
            )

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        if obj["spec"].get("tokenRequests") != old["spec"].get("tokenRequests"):
            yield from self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        audiences = [request["audience"] for request in spec.get("tokenRequests", ())]
        return [
            obj["metadata"]["name"],
            *(spec[name] for name in ("attachRequired", "podInfoOnMount", "storageCapacity")),
            ",".join(audiences) if audiences else "<unset>",
            spec["requiresRepublish"],
            ",".join(spec["volumeLifecycleModes"]),
            age(obj, now),
        ]


def _validate_token_requests(requests: list[Object]) -> Errors:
    seen = set()
    for index, request in enumerate(requests):
        path, seconds = (_SPEC / "tokenRequests")[index], request.get("expirationSeconds")
        if request["audience"] in seen:
            yield duplicate(path / "audience", request["audience"])
        elif seconds is not None and not 600 <= seconds <= 2**32:
            bound = "less than 10 minutes" if seconds < 600 else "larger than 2^32 seconds"
            yield invalid(path / "expirationSeconds", seconds, f"may not specify a duration {bound}")
        seen.add(request["audience"])


ENDPOINTS = {"": CSIDriverStrategy}
