"""Random input for the small languages inside objects, headers and flags."""

import base64
import json
from contextlib import suppress
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from kubesim.controllers.kubelet.env_files import value_in
from kubesim.controllers.kubelet.environment import expand
from kubesim.controllers.kubelet.sources import Lack
from kubesim.controllers.workloads.job.indexes import Indexes
from kubesim.fixture.waiting.conditions import check_for
from kubesim.manifests.field_paths import steps_of
from kubesim.registry.fieldmanager.steps import parse_tree
from kubesim.registry.gocompat.regex import compile_regex
from kubesim.registry.gocompat.urls import parse_url
from kubesim.registry.kinds.certificates.encoded import certificates_fault, request_fault
from kubesim.registry.meta.addresses import parse_cidr, parse_ip
from kubesim.registry.meta.cron import CronError, parse_schedule
from kubesim.registry.meta.errors import ApiError
from kubesim.registry.rest.continue_token import Position, read_token
from kubesim.server.certificates import new_authority
from kubesim.server.sweep.options import SweepOptions

from .tools import altered
from .wire import JSON_PIECES, PATH_PIECES, any_json, damaged

NUMBERS = ["0", "1", "31", "99", "9" * 30, "\u0663", "\u00b2"]


def slipped(rng, texts, pieces):
    return damaged(rng, rng.choice(texts).encode(), pieces).decode(errors="replace")


def cron_schedule(rng):
    texts = ["*/5 1-3,7 31 feb MON-fri", "0 0 29 2 ?", "@every 1h", "@daily", "CRON_TZ=Europe/Berlin 30 2 * 3 *"]
    with suppress(CronError):
        now = rng.uniform(0, 4e9)
        due = parse_schedule(slipped(rng, texts, [*"*/,-? @=.+", *NUMBERS])).next(now)
        assert due is None or due > now


def address(rng):
    text = slipped(rng, ["10.0.0.1", "fd00::1", "::ffff:1.2.3.4", "10.0.0.0/8", "fd00::/64"], [*":./%f -", *NUMBERS])
    if found := parse_ip(text):
        assert parse_ip(str(found)) == found
    if found := parse_cidr(text):
        assert parse_cidr(str(found[1]))[1] == found[1]


def url(rng):
    texts = ["https://me:pw@example.com:8443/a%20b?c=d#e", "http://[fd00::1%25eth0]:80/", "/a/b", "mailto:a"]
    with suppress(ValueError):
        parse_url(slipped(rng, texts, [*":/?#[]@% \x00\u00e9", "%zz", *NUMBERS]), for_request=rng.random() < 0.5)


def regular_expression(rng):
    pieces = [*"a.*+?|()[]{}^$\\-\x00\u00e9", "(?i)", "(?P<n>", "[:alpha:]", "\\pL", "\\x{", "{1000}", "\\C", "\\Q"]
    with suppress(ValueError):
        pattern = compile_regex("".join(rng.choices(pieces, k=rng.randrange(8))))
        pattern.search("a\u00e9\n")


@cache
def _certificates():

    pair = new_authority()
    request = x509.CertificateSigningRequestBuilder(pair.certificate.subject).sign(pair.key, hashes.SHA256())
    signed = {b"CERTIFICATE": pair.certificate, b"CERTIFICATE REQUEST": request}
    return [(title, item.public_bytes(serialization.Encoding.DER)) for title, item in signed.items()]


def certificate(rng):
    title, content = rng.choice(_certificates())
    content = base64.encodebytes(damaged(rng, content, [chr(byte) for byte in range(50)]))
    text = b"-----BEGIN %b-----\n%b-----END %b-----\n" % (title, content, title)
    encoded = base64.b64encode(damaged(rng, text, [*"-\n:= "]) if rng.random() < 0.2 else text).decode()
    assert isinstance(certificates_fault(encoded) + request_fault(encoded), str)


def env_file(rng):
    """What stands after an entry does not change its value."""
    text = slipped(rng, ["# c\nA='1'\n B='2\n3' # d\nC=\n"], [*"AB='\"# \t\r\n\x00"])
    with suppress(Lack):
        if value := value_in(text, "B"):
            assert value_in(f"{text}\nB='other'\n'", "B") == value


def variable_references(rng):
    text = "".join(rng.choices([*"$$()AB", "$(A)", "$(C)"], k=rng.randrange(10)))
    assert expand(text.replace("$", "$$"), {"A": "$(B)"}) == text
    assert "\x00" not in expand(text, {"A": "$(\x01)", "\x01": "\x00"})  # a value is not expanded again


def job_indexes(rng):
    indexes = Indexes.parse(slipped(rng, ["0,2-5,7,9-40"], [*",-+ ", *NUMBERS]), 35)
    assert str(Indexes.parse(str(indexes), 35)) == str(indexes)
    assert len(indexes) + len(list(indexes.missing_below(35))) == 35


def continue_token(rng):
    content = json.dumps(altered(rng, {"v": "meta.k8s.io/v1", "rv": 7, "start": "default/a"})).encode()
    token = base64.urlsafe_b64encode(damaged(rng, content, JSON_PIECES)).rstrip(b"=")
    with suppress(ApiError):
        assert isinstance(read_token(token.decode() + rng.choice(["", "", "=", "A"])), Position)


def field_set(rng):
    step = slipped(rng, ['k:{"name":"a","port":1}', "f:spec", 'v:"a"', "i:3", "."], [*JSON_PIECES, *NUMBERS])
    with suppress(ValueError):
        tree = parse_tree(rng.choice([{"f:a": {step: {}}}, {step: any_json(rng, 1)}]))
        assert parse_tree(tree) == tree


def field_path(rng):
    """As `check` finds the line that one of the server's messages is about."""
    value = {"spec": {"containers": [{"name": "a", "a.b": any_json(rng)}]}}
    texts = ["spec.containers[0].a.b", '.spec.containers[name="a"].name', "spec[containers]"]
    for step in steps_of(slipped(rng, texts, [*'.[]=",', *NUMBERS]), value):
        value = value[step]


def wait_condition(rng):
    with suppress(ValueError):
        check_for(slipped(rng, ["condition=Ready=false", "jsonpath='{.a[0]}'=1"], PATH_PIECES), None)


def sweep_options(rng):
    fault = {"verb": ["create"], "resource": "pods", "status": 429, "retry_after": 1, "delay": 1, "times": 1}
    with suppress(ValueError):
        SweepOptions.checked(
            {"only": altered(rng, fault), rng.choice(["limit", "ignore", "patience"]): any_json(rng, 1)}
        )


TARGETS = {
    target.__name__: target
    for target in (
        *(cron_schedule, address, url, regular_expression, certificate, env_file, variable_references),
        *(job_indexes, continue_token, field_set, field_path, wait_condition, sweep_options),
    )
}
