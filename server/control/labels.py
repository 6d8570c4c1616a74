"""What `labels=` takes: a selector's text, or a dict."""

from collections.abc import Mapping

from ...registry.meta.names import label_value, qualified_name
from ...registry.meta.selector_syntax import parse_label_selector

Labels = str | Mapping[str, str]


def selector_text(labels: Labels) -> str:
    """A dict holds labels, so that no comma or operator in it is read as more of the selector."""
    if isinstance(labels, str):
        return labels
    for key, value in labels.items():
        is_text = isinstance(key, str) and isinstance(value, str)
        if faults := qualified_name(key) + label_value(value) if is_text else ["keys and values are strings"]:
            raise ValueError(f"{key!r}: {value!r} is not a label: {faults[0]}")
    return ",".join(f"{key}={value}" for key, value in labels.items())


def series_labels(labels: Labels) -> dict[str, str]:
    """Raises ValueError."""
    selector = parse_label_selector(selector_text(labels))
    if len(selector.exact()) != len(selector.requirements):
        raise ValueError(f"series={labels!r} must give each label one value, as in verb=GET,code=200")
    return selector.exact()
