// The third pane: the chosen step, and below it the chosen object.

const TABS = {
  revisions: { title: "Revisions", build: revisionsTab, count: (object) => object.revisions.length },
  fields: { title: "Fields", build: fieldsTab, count: () => 0 },
  events: { title: "Events", build: eventsTab, count: (object) => eventsOf(object).length },
  logs: { title: "Logs", build: logsTab, count: (object) => logsOf(object).length },
};
const shownLast = { step: "", tab: "" };

/** What has not changed is left alone, so that a live page does not undo what its reader has opened. */
function showDetails() {
  const { step, object } = view;
  const stepKey = JSON.stringify([step?.id, step?.sort, step?.request?.status]);
  if (stepKey !== shownLast.step) fill(byId("step"), step && stepCard(step));
  shownLast.step = stepKey;
  const tab = Object.keys(TABS).find((name) => name === view.link.get("tab")) ?? "revisions";
  fill(byId("object"), object && objectTitle(object));
  fill(byId("tabs"), object && Object.keys(TABS).map((name) => tabButton(name, name === tab, object)));
  const tabKey = JSON.stringify([
    step?.id,
    object?.id,
    tab,
    object?.revisions.length,
    tab === "logs" && view.model.mark,
  ]);
  if (tabKey !== shownLast.tab) showTab(tab, object);
  shownLast.tab = tabKey;
}

function showTab(tab, object) {
  const panel = fill(byId("tab"), object ? TABS[tab].build(object) : nothing("Choose an object to see its story."));
  const current = panel.querySelector(".current");
  if (current) panel.scrollTop = current.offsetTop - clamp(panel.clientHeight - current.offsetHeight, 20, 240) / 2;
  else if (panel.dataset.shows !== `${tab} ${object?.id}`) panel.scrollTop = 0;
  panel.dataset.shows = `${tab} ${object?.id}`;
}

function stepCard(step) {
  const { request, lane } = step;
  const message = request?.message ?? step.message ?? (step.object?.isEvent && step.state?.message);
  const asked = request && `${request.verb} ${request.path ?? targetOf(request)} → ${request.status || "no answer"}`;
  const about = [lane && `by ${lane.name}`, lane?.user && `as ${lane.user}`].filter(Boolean).join(" ");
  return [
    el("div.what", markOf(step), stepWords(step), stepBadges(step)),
    el("p.about", [about, step.place, step.time && timeOfDay(step.time)].filter(Boolean).join(" · ")),
    asked && el("p.about", asked),
    message && el(`p.message.${step.sort}`, message),
    request?.body !== undefined && bodyOf(request),
  ];
}

function bodyOf({ body }) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(yamlElement(linesOf(body), 200));
  return el("details", { ontoggle }, el("summary", "What was sent"));
}

function objectTitle(object) {
  const state = stateAt(object, view.index);
  const [tone, health] = state
    ? healthOf(object.resource, state)
    : ["none", lastStateAt(object, view.index) ? "Deleted" : "Not yet created"];
  const name = el("span", object.namespace && el("span.muted", `${object.namespace} / `), object.name);
  return el("h3", el("span.muted", object.kind), name, health && badge(tone, health));
}

function tabButton(name, isChosen, object) {
  const count = TABS[name].count(object);
  const attributes = { role: "tab", "aria-selected": isChosen, onclick: () => go({ tab: name }) };
  return el("button", attributes, TABS[name].title, count > 0 && el("span.count", NUMBERS.format(count)));
}
