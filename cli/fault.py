"""`kubesim fault`."""

import json
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import App, Parameter

from ..server.settings import words
from .console import Repeated, Switch, tell
from .remote import Remote

fault = App(name="fault", help="Make the running server fail requests.")


@Parameter(name="*")
@dataclass(kw_only=True)
class Match:
    """Which requests. Whatever is left out matches anything.

    Parameters
    ----------
    verb
        Only get, list, watch, create, update, patch, delete or deletecollection, or several with commas between.
    resource
        Only this resource, by any name that kubectl takes, or its subresource, as in pods/status.
    namespace
        Only in this namespace.
    name
        Only the object of this name.
    user
        Only this user's requests.
    """

    verb: Repeated = ()
    resource: str | None = None
    namespace: Annotated[str | None, Parameter(alias="-n")] = None
    name: str | None = None
    user: str | None = None

    def arguments(self) -> dict[str, object]:
        return asdict(self) | {"verb": words(self.verb) or None}


@fault.command
def add(
    *,
    status: int | None = None,
    message: str = "",
    retry_after: int | None = None,
    delay: float = 0,
    lose_answer: Switch = False,
    lag: float = 0,
    crash: Switch = False,
    times: int | None = None,
    after: int = 0,
    match: Match | None = None,
    remote: Remote | None = None,
) -> None:
    """Add a fault, and print its number.

    Parameters
    ----------
    status
        Answer with this code, from 400 to 599. On a watch, 410 is an expired resourceVersion.
    message
        The message of the Status.
    retry_after
        The seconds to send in Retry-After.
    delay
        Wait this many seconds first.
    lose_answer
        Carry the request out, then cut the connection or answer with --status. A watch is cut after --delay.
    lag
        Send a watch's events this many seconds late.
    crash
        Carry a write out, then kill the program that sent it.
    times
        Strike this many requests. The default is all, until the fault is cleared.
    after
        Let this many requests pass first.
    """
    effect = {
        "status": status,
        "message": message,
        "retry_after": retry_after,
        "delay": delay,
        "lose_answer": lose_answer,
        "lag": lag,
        "crash": crash,
    }
    print((remote or Remote()).call("fail", **(match or Match()).arguments(), **effect, times=times, after=after))


@fault.command
def chaos(*, seed: int, rate: float = 0.1, match: Match | None = None, remote: Remote | None = None) -> None:
    """Strike requests with faults of all sorts, and print the number of this rule.

    Parameters
    ----------
    seed
        The same seed strikes the same requests in the same ways.
    rate
        The share of requests to strike, from 0 to 1.
    """
    print((remote or Remote()).call("chaos", **(match or Match()).arguments(), seed=seed, rate=rate))


@fault.command(name="list")
def list_faults(*, remote: Remote | None = None) -> None:
    """Print the faults in force, one JSON object for each line."""
    for entry in (remote or Remote()).call("faults"):
        print(json.dumps(entry))


@fault.command
def clear(number: int | None = None, /, *, remote: Remote | None = None) -> None:
    """Remove one fault, or all.

    Parameters
    ----------
    number
        What `add` or `chaos` printed.
    """
    (remote or Remote()).call("clear_faults", number=number)


@fault.command
def drop_watches(
    *, resource: str | None = None, user: str | None = None, expired: Switch = False, remote: Remote | None = None
) -> None:
    """End the watches that are open now.

    Parameters
    ----------
    resource
        Only those on this resource.
    user
        Only this user's.
    expired
        End them with 410, so that their clients must list again.
    """
    dropped = (remote or Remote()).call("drop_watches", resource=resource, user=user, expired=expired)
    tell(f"watches dropped: {dropped}")


@fault.command
def compact(*, remote: Remote | None = None) -> None:
    """Forget all older revisions, so that a watch or a page from one of them gets 410."""
    (remote or Remote()).call("compact")
