// The document, linked up: steps know their lanes and objects, and objects know their revisions and Events.

const LANE_ORDER = ["test", "client", "controller"];
const READING_VERBS = ["get", "list", "watch", "head"];
const PROBLEMS = ["fault", "refusal", "warning"];

function modelOf(doc) {
  const objects = doc.objects.map(objectOf);
  const start = doc.steps.find((step) => step.time)?.time ?? 0;
  doc.steps.forEach((step, index) => {
    Object.assign(step, { index, lane: doc.lanes[step.lane], object: objects[step.object] });
    if (step.time) step.elapsed = Math.max(step.time - start, 0);
    if (step.type === "write") addRevision(step);
    step.sort = sortOf(step);
  });
  const byName = new Map(objects.map((object) => [`${object.kind}/${object.key}`, object]));
  for (const event of objects.filter((object) => object.isEvent)) attachEvent(event, byName);
  const lanes = doc.lanes.toSorted((a, b) => LANE_ORDER.indexOf(a.kind) - LANE_ORDER.indexOf(b.kind));
  lanes.forEach((lane, row) =>
    Object.assign(lane, { row, id: [lane.kind, lane.name, lane.user].filter(Boolean).join("/") }),
  );
  const findings = doc.findings.map((finding) => findingOf(finding, doc.steps));
  return { ...doc, lanes, objects, findings, byId: new Map(objects.map((object) => [object.id, object])) };
}

function objectOf({ resource, key, state }) {
  const [name, namespace = ""] = key.split("/").reverse();
  const isEvent = resource === "events" || resource === "events.events.k8s.io";
  return {
    id: `${resource}/${key}`,
    resource,
    key,
    name,
    namespace,
    isEvent,
    kind: state?.kind,
    first: state,
    revisions: [],
    events: [],
  };
}

function addRevision(step) {
  const { object } = step;
  step.before = object.revisions.length ? object.revisions.at(-1).state : object.first;
  if (step.edits) step.state = step.edits.reduce((state, edit) => edited(state, edit, 0), step.before);
  step.verb = !step.state ? "deleted" : step.before ? "updated" : "created";
  object.kind ??= step.state?.kind;
  object.revisions.push(step);
}

/** A copy that shares all that the edit leaves alone. An edit is a path and a value, or a path to remove. */
function edited(value, edit, depth) {
  const [path, replacement] = edit;
  if (depth === path.length) return replacement;
  const key = path[depth];
  if (Array.isArray(value)) return value.with(key, edited(value[key], edit, depth + 1));
  const copy = { ...value, [key]: edited(value[key], edit, depth + 1) };
  if (copy[key] === undefined) delete copy[key];
  return copy;
}

function sortOf(step) {
  const { request } = step;
  if (request?.fault) return "fault";
  if (request?.status >= 400 || step.failure) return "refusal";
  if (step.type === "request") return READING_VERBS.includes(request.verb) ? "read" : "write";
  if (step.object?.isEvent) return step.state?.type === "Warning" ? "warning" : "event";
  return step.type;
}

function attachEvent(event, byName) {
  const state = event.first ?? event.revisions[0].state;
  const { kind, namespace, name } = state.involvedObject ?? state.regarding ?? {};
  event.about = byName.get(`${kind}/${namespace}/${name}`) ?? byName.get(`${kind}/${name}`);
  event.about?.events.push(event);
}

function findingOf(finding, steps) {
  const found = finding.steps.map((id) => steps[lastAtMost(steps, id, (step) => step.id)]);
  for (const step of found) step.finding = finding.type;
  if (found[0].object) found[0].object.finding = finding.type;
  return { ...finding, steps: found };
}

const isProblem = (step) => PROBLEMS.includes(step.sort) || Boolean(step.finding);
/** An Event is shown with the object that it is about. */
const subjectOf = (step) => step?.object?.about ?? step?.object;
const revisionAt = (object, index) => lastAtMost(object.revisions, index, (step) => step.index);

function stateAt(object, index) {
  const position = revisionAt(object, index);
  return position < 0 ? object.first : object.revisions[position].state;
}

/** As it was then or, if it had gone, as it was last. */
const lastStateAt = (object, index) => stateAt(object, index) ?? object.revisions[revisionAt(object, index)]?.before;
