"""NetworkPolicy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...meta import rules
from ...meta.addresses import cidr_warnings, legacy_cidr, parse_cidr
from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object
from ...meta.selectors import format_label_selector
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults

_SPEC = Path("spec")
_PEER_LISTS = {"ingress": "from", "egress": "to"}
_SELECTORS = ("podSelector", "namespaceSelector")
_TYPES = ("Ingress", "Egress")


class NetworkPolicyStrategy(Strategy):
    generation_follows = ("spec",)
    tells_empty_from_absent = True
    columns = (NAME, Column("Pod-Selector"), AGE)

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        if not spec.get("policyTypes"):
            spec["policyTypes"] = list(_TYPES) if spec.get("egress") else ["Ingress"]
        for rule, _, _ in _rules(spec):
            for port in rule.get("ports", ()):
                set_defaults(port, protocol="TCP")

    def changes_generation(self, obj: Object, old: Object) -> bool:
        """So `ingress: []` moves it each time that it is sent."""
        return bool(obj["spec"] != old["spec"])

    def validate(self, obj: Object) -> Errors:
        spec, strict = obj["spec"], self.features.on("StrictIPCIDRValidation")
        yield from validate_label_selector(spec["podSelector"], _SPEC / "podSelector")
        for rule, path, peers in _rules(spec):
            yield from rules.each(rule.get("ports"), path / "ports", _validate_port)
            yield from rules.each(rule.get(peers), path / peers, partial(_validate_peer, strict=strict))
        types, path = spec["policyTypes"], _SPEC / "policyTypes"
        if len(types) > len(_TYPES):
            yield invalid(path, types, "may not specify more than two policyTypes")
        else:
            yield from rules.each(types, path, lambda kind, where: rules.one_of(kind, where, _TYPES))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        if not self.features.since("1.36"):  # each fault is reported twice
            yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        for rule, path, peers in _rules(obj["spec"]):
            for index, peer in enumerate(rule.get(peers, ())):
                if block := peer.get("ipBlock"):
                    where = (path / peers)[index] / "ipBlock"
                    yield from cidr_warnings(block["cidr"], where / "cidr")
                    for position, text in enumerate(block.get("except", ())):
                        yield from cidr_warnings(text, (where / "except")[position])

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], format_label_selector(obj["spec"]["podSelector"]), age(obj, now)]


def _rules(spec: Object) -> Iterator[tuple[Object, Path, str]]:
    """Each rule of either direction, with its path and the name of its list of peers."""
    for direction, peers in _PEER_LISTS.items():
        for index, rule in enumerate(spec.get(direction, ())):
            yield rule, (_SPEC / direction)[index], peers


def _validate_port(entry: Object, path: Path) -> Errors:
    yield from rules.one_of(entry["protocol"], path / "protocol", ("TCP", "UDP", "SCTP"))
    port, end = entry.get("port"), entry.get("endPort")
    if end is not None and not isinstance(port, int):
        why = "not specified" if port is None else "non-numeric"
        yield invalid(path / "endPort", end, f"may not be specified when `port` is {why}")
    if port is not None:
        yield from rules.port_number_or_name(port, path / "port")
    if end is not None and isinstance(port, int):
        if end < port:
            yield invalid(path / "endPort", port, "must be greater than or equal to `port`")
        yield from rules.port_number(end, path / "endPort")


def _validate_peer(peer: Object, path: Path, strict: bool) -> Errors:
    selectors = rules.chosen(peer, _SELECTORS)
    for name in selectors:
        yield from validate_label_selector(peer[name], path / name)
    if "ipBlock" in peer:
        yield from _validate_block(peer["ipBlock"], path / "ipBlock", strict)
        if selectors:
            yield forbidden(path, "may not specify both ipBlock and another peer")
    elif not selectors:
        yield required(path, "must specify a peer")


def _validate_block(block: Object, path: Path, strict: bool) -> Errors:
    whole, faults = parse_cidr(block["cidr"]), legacy_cidr(block["cidr"], path / "cidr")
    if whole is None or (faults and strict):
        yield from rules.present(block["cidr"], path / "cidr") or faults
        return
    for index, text in enumerate(block.get("except", ())):
        where, part = (path / "except")[index], parse_cidr(text)
        yield from legacy_cidr(text, where)
        if part and (part[0] not in whole[1] or _written_length(text) <= _written_length(block["cidr"])):
            yield invalid(where, text, "must be a strict subset of `cidr`")


def _written_length(cidr: str) -> int:
    return int(cidr.partition("/")[2])


ENDPOINTS = {"": NetworkPolicyStrategy}
