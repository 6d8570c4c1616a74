"""A Service's cluster IPs and their families: what is filled in, what must agree, and what may change."""

from collections.abc import Sequence

from ....meta.addresses import family_of, legacy_ip, parse_ip
from ....meta.field import Errors, FieldError, duplicate, invalid, required
from ....meta.objects import Object
from ....meta.rules import one_of
from ....rest.revised_errors import as_revised
from ....versions.features import Features
from .traits import SPEC, cluster_ips, families, is_alias, is_headless

CLUSTER_IPS, _FAMILIES, _POLICY = SPEC / "clusterIPs", SPEC / "ipFamilies", SPEC / "ipFamilyPolicy"
_BOTH = ("IPv4", "IPv6")
_FIXED = "may not change once set"
_LISTS = (("clusterIPs", "cluster IP", "cluster IPs"), ("ipFamilies", "IP family", "IP families"))


def settle_families(
    spec: Object, old: Object | None, configured: Sequence[str], features: Features
) -> list[FieldError]:
    """Fill in the policy and the families, given the cluster's. Returns the faults of the first step that has any."""
    if is_alias(spec) or (old and _still_prefers_dual_stack(spec, old)):
        return []
    spec["ipFamilies"] = list(families(spec))
    # Without an address or a selector, nothing ties the Service to the families that the cluster has.
    free = spec.get("clusterIP") == "None" and not spec.get("selector")
    if spec.get("ipFamilyPolicy") is None:
        spec["ipFamilyPolicy"] = (old and old.get("ipFamilyPolicy")) or ("RequireDualStack" if free else "SingleStack")
    faults = list(as_revised(validate_cluster_ips(spec), features, old)) or [
        *_fit_policy(spec, old),
        *_infer_families(spec, configured),
    ]
    if faults or (not free and (faults := list(_validate_configured(spec, configured)))):
        return faults
    chosen = spec["ipFamilies"] = families(spec) or [configured[0]]
    if spec["ipFamilyPolicy"] != "SingleStack":
        chosen += [family for family in (_BOTH if free else configured) if family not in chosen]
    return []


def _still_prefers_dual_stack(spec: Object, old: Object) -> bool:
    return (
        spec.get("ipFamilyPolicy") == old.get("ipFamilyPolicy") == "PreferDualStack"
        and spec["type"] == old["type"]
        and (cluster_ips(spec), families(spec)) == (cluster_ips(old), families(old))
    )


def _fit_policy(spec: Object, old: Object | None) -> Errors:
    policy = spec["ipFamilyPolicy"]
    for field, one, several in _LISTS:
        values, before = spec.get(field) or [], (old and old.get(field)) or []
        if policy != "SingleStack":
            if 0 < len(values) < len(before):
                yield invalid(_POLICY, policy, f"must be 'SingleStack' to release the secondary {one}")
        elif values == before:
            spec[field] = values[:1]
        elif len(values) == 2:
            why = f"must be 'RequireDualStack' or 'PreferDualStack' when multiple {several} are specified"
            yield invalid(_POLICY, policy, why)


def _infer_families(spec: Object, configured: Sequence[str]) -> Errors:
    for index, text in enumerate(cluster_ips(spec)):
        if index >= len(families(spec)) and (address := parse_ip(text)):
            if (family := family_of(address)) in configured:
                spec["ipFamilies"].append(family)
            else:
                yield invalid(CLUSTER_IPS[index], cluster_ips(spec), f"{family} is not configured on this cluster")


def _validate_configured(spec: Object, configured: Sequence[str]) -> Errors:
    if spec["ipFamilyPolicy"] == "RequireDualStack" and len(configured) < 2:
        yield invalid(_POLICY, spec["ipFamilyPolicy"], "this cluster is not configured for dual-stack services")
    for index, family in enumerate(families(spec)):
        if family not in configured:
            yield invalid(_FAMILIES[index], family, "not configured on this cluster")


def validate_cluster_ips(spec: Object) -> Errors:
    first, listed = spec.get("clusterIP"), cluster_ips(spec)
    if first and not listed:
        yield required(CLUSTER_IPS)
    elif first and listed[0] != first:
        yield invalid(CLUSTER_IPS, listed, "first value must match `clusterIP`")
    elif listed and not first:
        yield invalid(CLUSTER_IPS, listed, "must be empty when `clusterIP` is not specified")
    seen = set()
    for index, family in enumerate(families(spec)):
        yield from one_of(family, _FAMILIES[index], _BOTH)
        if family in seen:
            yield duplicate(_FAMILIES[index], family)
        seen.add(family)
    yield from one_of(spec.get("ipFamilyPolicy"), _POLICY, ("PreferDualStack", "RequireDualStack", "SingleStack"))
    if listed and not is_headless(spec):
        yield from _validate_addresses(listed, families(spec))


def _validate_addresses(listed: list[str], wanted: list[str]) -> Errors:
    found = [family_of(address) if (address := parse_ip(text)) else "" for text in listed]
    for index, text in enumerate(listed):
        if index == 0 and text == "None":
            yield invalid(CLUSTER_IPS, listed, "'None' must be the first and only value")
        else:
            yield from legacy_ip(text, CLUSTER_IPS[index])
    if len(listed) > 2:
        yield invalid(CLUSTER_IPS, listed, "may only hold up to 2 values")
    if not all(found):
        return
    if len(found) > 1 and len(set(found)) == 1:
        yield invalid(CLUSTER_IPS, listed, "may specify no more than one IP for each IP family")
    for index, (text, family, expected) in enumerate(zip(listed, found, wanted, strict=False)):
        if expected in _BOTH and family != expected:
            why = f"expected an {expected} value as indicated by `ipFamilies[{index}]`"
            yield invalid(CLUSTER_IPS[index], text, why)


def validate_cluster_ips_update(spec: Object, old: Object) -> Errors:
    """A second address and family may come and go; the first stay."""
    if is_alias(spec) or is_alias(old):
        return
    listed, before = cluster_ips(spec), cluster_ips(old)
    for index, (text, earlier) in enumerate(zip(listed, before, strict=False)):
        if text != earlier:
            yield invalid(CLUSTER_IPS[index], listed, _FIXED)
    if is_headless(spec) or is_headless(old):
        return
    chosen, before = families(spec), families(old)
    for family, earlier in zip(chosen, before, strict=False):
        if family != earlier:
            yield invalid(_FAMILIES[0], chosen if len(chosen) == len(before) else listed, _FIXED)
