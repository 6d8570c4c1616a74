"""Keeps the values of Secrets, and tokens, out of a trace.

A value is masked where a Secret holds it, and then wherever else it turns up: in a log, a message or another object.
Each gets a number, so that a diff still shows that it changed, and nothing is shown from which it could be guessed.
"""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import orjson
import re2

from ...registry.meta.objects import Object

SENSITIVE = ("secrets", "tokenreviews.authentication.k8s.io")
_SHORTEST_SOUGHT = 6  # shorter values would be found in any text
_PREFIX = 12
_CREDENTIAL = re.compile(
    r"\beyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?"  # a JSON web token
    r"|(?<=[Bb]earer )[\w.~+/=-]{16,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
)
_HOLDS_DATA = re.compile(r"""\b(?:data|stringData)\\*["']?\s*:""")
_PUBLIC_FIELDS = ("apiVersion", "kind", "type", "immutable", "propagationPolicy", "preconditions", "op", "path", "from")


class Unmasked:
    """For a trace that was asked to show everything."""

    def conceal(self, resource: str, content: Any) -> Any:
        """An object or a request's body, without the values that it is known to hold."""
        return content

    def scrub(self, value: Any) -> Any:
        """Any JSON, without the values that have been concealed elsewhere."""
        return value


class Mask(Unmasked):
    """Conceal all that is sensitive first, then call `seek`, and only then scrub."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self._labels: dict[str, str] = {}
        self._sought: dict[str, str] = {}  # each form of a value, and its label
        self._scrubbed: dict[str, str] = {}
        for token in tokens:
            self._hide(token)

    def conceal(self, resource: str, content: Any) -> Any:
        if resource == "secrets" or (isinstance(content, dict) and content.get("kind") == "Secret"):
            return [*map(self._operation, content)] if isinstance(content, list) else self._secret(content)
        if resource in SENSITIVE:
            with suppress(TypeError, LookupError):
                return {**content, "spec": {**content["spec"], "token": self._hide(content["spec"]["token"])}}
            return self._hide(content)
        return content

    def seek(self, names: Iterable[str]) -> None:
        """A value that is part of an object's name, such as `default` or `postgres`, is in plain sight anyway."""
        visible = "\0".join(names)
        forms = (form for form in self._sought if len(form) >= _SHORTEST_SOUGHT and form not in visible)
        self._forms = sorted(forms, key=len, reverse=True)
        options = re2.Options()
        options.max_mem = 2**28
        self._prefixes = re2.compile("|".join({re2.escape(form[:_PREFIX]) for form in self._forms}), options)

    def scrub(self, value: Any) -> Any:
        if type(value) is str:
            return value if len(value) < _SHORTEST_SOUGHT else self._scrubbed.get(value) or self._scrub_text(value)
        if type(value) is dict:
            return {key: inner if key == "fieldsV1" else self.scrub(inner) for key, inner in value.items()}
        return [*map(self.scrub, value)] if type(value) is list else value

    def _scrub_text(self, original: str) -> str:
        text = original
        if self._prefixes.search(text):
            for form in self._forms:
                text = text.replace(form, self._sought[form])
        self._scrubbed[original] = text = _CREDENTIAL.sub(lambda found: self._label(found[0]), text)
        return text

    def _secret(self, secret: Any) -> Any:
        """A refused body may have any shape, so all is hidden that is not known to be harmless."""
        if not isinstance(secret, dict):
            return self._hide(secret)
        return {name: self._field(name, value) for name, value in secret.items()}

    def _field(self, name: str, value: Any) -> Any:
        if name == "metadata":
            return self._without_copies(value)
        return value if name in _PUBLIC_FIELDS else self._hide(value, is_base64=name == "data")

    def _operation(self, operation: Any) -> Any:
        """Of a JSON patch."""
        if not isinstance(operation, dict) or "value" not in operation:
            return self._secret(operation)
        field = f"{operation.get('path')}/".split("/")[1]
        value = self._field(field, operation["value"]) if field else self._secret(operation["value"])
        return self._secret({**operation, "value": None}) | {"value": value}

    def _without_copies(self, value: Any) -> Any:
        """kubectl, kopf and others keep a copy of the whole Secret in an annotation."""
        if isinstance(value, dict):
            return {key: self._without_copies(inner) for key, inner in value.items()}
        if not (isinstance(value, str) and _HOLDS_DATA.search(value)):
            return value
        try:
            copy: Object = orjson.loads(value)
        except ValueError:
            return self._hide(value)
        return orjson.dumps(self._secret(copy)).decode()

    def _hide(self, value: Any, is_base64: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: self._hide(inner, is_base64) for key, inner in value.items()}
        if value is None or value == "":
            return value
        sent = plain = str(value)
        if is_base64:
            with suppress(ValueError):
                plain = base64.b64decode(sent, validate=True).decode()
        label = self._label(plain)
        encoded, escaped = base64.b64encode(plain.encode()).decode(), orjson.dumps(plain.strip()).decode()[1:-1]
        self._sought |= dict.fromkeys((sent.strip(), plain.strip(), encoded, escaped), label)
        return label

    def _label(self, value: str) -> str:
        return self._labels.setdefault(value, f"[masked {len(self._labels) + 1}]")
