"""Giving a Service its cluster IPs, node ports and health check port."""

from collections.abc import Iterator
from contextlib import contextmanager

from ....gocompat.text import quote
from ....meta import errors
from ....meta.addresses import parse_ip
from ....meta.field import Path, invalid
from ....meta.objects import Object, Qualified
from ....versions.features import Features
from . import traits
from .ip_families import CLUSTER_IPS
from .pools import Reservation, Unavailable
from .traits import PORTS, cluster_ips, families, is_alias, is_headless, needs_health_check, ports
from .validation import repeated_ports

KIND = Qualified("", "Service")


class Allocation:
    def __init__(self, service: Object, reservation: Reservation, features: Features) -> None:
        self._name = service["metadata"].get("name", "")
        self._for_whom = f" for Service {quote(self._name)}" if features.since("1.36") else ""
        self._spec = service["spec"]
        self._reservation = reservation

    def complete(self, old: Object | None) -> None:
        """Take what the spec asks for and the `old` one does not hold. Raises ApiError."""
        spec = self._spec
        if not is_alias(spec) and not is_headless(spec) and not (old and is_headless(old)):
            self._take_addresses(len(families(old)) if old else 0)
        if traits.may_have_node_ports(spec):
            if old is None:
                self._take_first_ports()
            else:
                self._take_added_ports(traits.node_ports(old))
        if needs_health_check(spec) and not (old and needs_health_check(old)):
            self._take_health_check_port()

    def _take_addresses(self, held: int) -> None:
        listed, wanted = cluster_ips(self._spec), families(self._spec)
        listed += [""] * (len(wanted) - len(listed)) if held < len(wanted) else []
        for index in range(held, len(wanted)):
            if address := parse_ip(listed[index]):
                with self._as_invalid(CLUSTER_IPS, listed, f"failed to allocate IP {listed[index]}: "):
                    self._reservation.take_address(address)
            else:
                with _as_internal(f"a serviceIP{self._for_whom}"):
                    listed[index] = str(self._reservation.take_any_address(wanted[index]))
        self._spec |= {"clusterIP": listed[0], "clusterIPs": listed}

    def _take_first_ports(self) -> None:
        """On a create, the ports with one number share a node port across their protocols."""
        listed, given = ports(self._spec), dict[int, int]()
        asked = {port["port"]: port["nodePort"] for port in reversed(listed) if port.get("nodePort")}
        for index, port in enumerate(listed):
            number = port["port"]
            if not port.get("nodePort") and not traits.wants_node_ports(self._spec):
                continue
            if number not in given:
                port["nodePort"] = given[number] = self._take_port(index, asked.get(number))
            elif port.setdefault("nodePort", given[number]) != given[number]:
                self._take_port(index, port["nodePort"])

    def _take_added_ports(self, held: set[int]) -> None:
        for index, port in enumerate(ports(self._spec)):
            asked = port.get("nodePort")
            if asked not in held and (asked or traits.wants_node_ports(self._spec)):
                port["nodePort"] = self._take_port(index, asked)
                held.add(port["nodePort"])
        for _, protocol, number in repeated_ports(self._spec, "nodePort"):
            raise errors.unclassified(f"duplicate nodePort: {{{protocol} {number}}}")

    def _take_port(self, index: int, asked: int | None) -> int:
        if asked:
            with self._as_invalid(PORTS[index] / "nodePort", asked):
                self._reservation.take_port(asked)
            return asked
        with _as_internal("a nodePort"):
            return self._reservation.take_any_port()

    def _take_health_check_port(self) -> None:
        if asked := self._spec.get("healthCheckNodePort"):
            with _as_internal(f"requested HealthCheck NodePort {asked}"):
                self._reservation.take_port(asked)
        else:
            with _as_internal("a HealthCheck NodePort 0"):
                self._spec["healthCheckNodePort"] = self._reservation.take_any_port()

    @contextmanager
    def _as_invalid(self, path: Path, value: object, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except Unavailable as why:
            raise errors.invalid(KIND, self._name, [invalid(path, value, f"{prefix}{why}")]) from None


@contextmanager
def _as_internal(what: str) -> Iterator[None]:
    try:
        yield
    except Unavailable as why:
        raise errors.internal_error(f"failed to allocate {what}: {why}") from None
