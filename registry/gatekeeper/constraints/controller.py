"""One cluster's constraints at work: compiled, published and audited whenever the stored ones change."""

from contextlib import AsyncExitStack

from ....storage.log import Log
from ....storage.record import Change
from ...catalog.catalog import Catalog
from ...crds.definition import DEFINITIONS
from ...crds.serving import Serving
from ...meta.tasks import Spawn
from ...meta.wiring import Build
from ...rest.informer import InformerFactory
from ..kinds import CONSTRAINTS
from ..rego.engine import Engine
from ..rulebook import Rulebook
from .audit import Audit
from .constraint import Constraint
from .inventory import SyncedObjects
from .judge import Judge
from .library import Library
from .publisher import Publisher
from .template import Languages


class Controller:
    def __init__(
        self,
        *,
        log: Log,
        catalog: Catalog,
        crds: Serving,
        informer: InformerFactory,
        gatekeeper_rules: Rulebook,
        spawn: Spawn,
        build: Build,
        on_close: AsyncExitStack,
    ) -> None:
        self.languages = Languages(Engine())
        self.library = Library(informer, catalog, self.languages, self._wake)
        self.publisher = Publisher(self.library, catalog, informer, crds.stored)
        self._audit = build(Audit, self.library, self.judge)
        self._synced = SyncedObjects(log, catalog, informer)
        self._rules = gatekeeper_rules
        self._spawn = spawn
        self._is_due = False
        on_close.push_async_callback(self.languages.rego.close)
        log.listen(DEFINITIONS, self._definition_changed)
        self._wake()

    def judge(self, point: str, constraints: list[Constraint]) -> Judge:
        return Judge(point, constraints, self._rules.system, self._synced.current)

    def _definition_changed(self, change: Change) -> None:
        if change.after is None and change.key.endswith(CONSTRAINTS):
            self._wake()

    def _wake(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._spawn(self._reconcile())

    async def _reconcile(self) -> None:
        self._is_due = False
        await self.publisher.publish()
        await self._audit.catch_up()
