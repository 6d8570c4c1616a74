// The tabs of an object: its revisions, who owns its fields, its Events and its logs.

const NEIGHBOURS = 8;
const HUES = [265, 155, 55, 330, 205, 20, 110, 300];

/** Those around the chosen moment, and a way to the others. */
function revisionsTab(object) {
  const { revisions } = object;
  if (!revisions.length) return nothing("It did not change in this trace.");
  const current = revisionAt(object, view.index);
  const [first, end] = [Math.max(current - NEIGHBOURS, 0), current + NEIGHBOURS + 1];
  const more = (step, count, side) =>
    count > 0 && el("button.more", { onclick: () => goToRevision(step) }, counted(count, `${side} revision`));
  return [
    more(revisions[first - 1], first, "earlier"),
    revisions.slice(first, end).map((step) => revisionCard(step, step === revisions[current])),
    more(revisions[end], revisions.length - end, "later"),
  ];
}

const goToRevision = (step) => step && go({ step: step.id, object: view.object.id });

function revisionCard(step, isCurrent) {
  const namesManager = step.manager && step.manager !== step.lane.name && step.lane.kind !== "controller";
  const how = [step.subresource, namesManager && `as ${step.manager}`].filter(Boolean).join(" ");
  const head = el(
    "button.head",
    { onclick: () => goToRevision(step) },
    el(`span.who.clipped.${step.lane.kind}`, step.lane.name),
    el("span", step.verb),
    how && el("span.muted.clipped", how),
    stepBadges(step),
    el("span.count", `revision ${step.revision}`, step.time && ` · ${duration(step.elapsed)}`),
  );
  return el(
    `article.card.${isCurrent ? "current" : step.index > view.index ? "later" : "past"}`,
    head,
    changesOf(step),
    step.admission?.map(admissionPart),
  );
}

function changesOf({ before, state }) {
  if (!state) return null;
  const lines = diffOf(withoutBookkeeping(before), withoutBookkeeping(state));
  return lines.length ? yamlElement(lines, before ? 60 : 12) : el("p.muted", "Only managedFields changed.");
}

const admissionPart = ({ plugin, before, after }) =>
  el("div.admission", el("p", badge("jump", "Admission"), plugin), yamlElement(diffOf(before, after), 8));

function fieldsTab(object) {
  const state = lastStateAt(object, view.index);
  if (!state) return nothing("It does not exist yet.");
  const { managedFields = [], ...metadata } = state.metadata;
  const managers = [...new Set(managedFields.map((entry) => entry.manager ?? ""))];
  const hueOf = (manager) => `--hue: ${HUES[managers.indexOf(manager) % HUES.length]}`;
  const lines = linesOf({ ...state, metadata }, managedFields);
  const withOwners = (line) => {
    const names = line.owners.join(", ");
    const gutter = names
      ? el("span.owners.owned.clipped", { style: hueOf(line.owners[0]), title: names }, line.startsRun && names)
      : el("span.owners");
    return lineElement(line, gutter);
  };
  lines.forEach((line, index) => (line.startsRun = `${line.owners}` !== `${lines[index - 1]?.owners}`));
  const legend = managedFields.map(({ manager = "", operation, subresource }) =>
    el("span.badge.owned", { style: hueOf(manager) }, [manager, operation, subresource].filter(Boolean).join(" · ")),
  );
  return [el("div.managers", legend), el("div.yaml", someOf(lines, 500, withOwners, "line"))];
}

/** Those up to the chosen moment, also if they have expired since. */
const eventsOf = (object) =>
  object.events.map((event) => [event, lastStateAt(event, view.index)]).filter(([, state]) => state);

function eventsTab(object) {
  const events = eventsOf(object).map(([event, state]) => ({
    state,
    step: event.revisions.findLast((step) => step.state === state),
  }));
  events.sort((a, b) => a.state.metadata.resourceVersion - b.state.metadata.resourceVersion);
  return events.length ? someOf(events, 200, eventCard, "Event") : nothing("No Events up to this moment.");
}

function eventCard({ state, step }) {
  const [count, source] = [state.count ?? state.series?.count, state.source?.component ?? state.reportingComponent];
  const head = el(
    "button.head",
    { onclick: () => goToRevision(step) },
    badge(state.type === "Warning" ? "warning" : "none", state.reason),
    el("span.muted.clipped", source),
    el("span.count", [count > 1 && `${count} times`, step?.time && duration(step.elapsed)].filter(Boolean).join(" · ")),
  );
  return el("article.card", head, el("p", state.message ?? state.note));
}

const logsOf = (object) => view.model.logs[lastStateAt(object, view.index)?.metadata.uid] ?? [];

function logsTab(object) {
  const card = ({ container, run, text, shortened }) =>
    el(
      "article.card",
      el(
        "div.head",
        el("b", container),
        shortened && badge("warning", "only the end"),
        el("span.count", `run ${run + 1}`),
      ),
      el("pre", text),
    );
  return logsOf(object).length
    ? logsOf(object).map(card)
    : nothing(object.resource === "pods" ? "It has printed nothing." : "Only pods have logs.");
}
