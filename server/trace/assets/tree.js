// The objects at the chosen moment, each under its owner.

const OWN_MANAGERS =
  /^(kube-apiserver|kube-controller-manager|api-priority-and-fairness-.*|clusterrole-aggregation-controller|.*service-cidr-controller)$/;
const NAMES = new Intl.Collator("en", { numeric: true });
const DEEPEST_INDENT = 8;
const tree = { rows: [], folded: new Set() };
const treeRows = new Rows(byId("tree"), treeRow, () => (view.words.length ? "No object matches." : "No objects yet."));

function showTree() {
  const nodes = nodesAt(view.index);
  tree.rows = [];
  for (const [namespace, roots] of groupsOf(linkOwners(nodes))) {
    addRows({ id: `group/${namespace}`, title: namespace || "Cluster-wide", children: roots }, -1);
  }
  fill(byId("moment"), view.step && (view.step.time ? `at ${duration(view.step.elapsed)}` : `at step ${view.step.id}`));
  fill(
    byId("tree-filters"),
    toggle("Built-in", view.link.has("builtin"), () => flip("builtin"), "Also what every new cluster has"),
  );
  treeRows.show(
    tree.rows,
    tree.rows.findIndex((node) => node.object === view.object),
    view.object?.id,
  );
}

/** What this very step has deleted is still shown, struck out. */
function nodesAt(index) {
  const { model, link, step } = view;
  model.sorted ??= model.objects.filter((object) => !object.isEvent).sort(inTreeOrder);
  const showsAll = link.has("builtin") || view.words.length > 0;
  return model.sorted
    .filter((object) => showsAll || object === view.object || !isBuiltIn(object))
    .map((object) => ({
      id: object.id,
      object,
      children: [],
      state: stateAt(object, index) ?? (step?.object === object && step.before),
    }))
    .filter((node) => node.state);
}

/** What has a status, and so can be unwell, comes before plain data. */
function inTreeOrder(a, b) {
  const isPlain = ({ first, revisions }) => !(revisions.at(-1)?.state ?? revisions.at(-1)?.before ?? first).status;
  return isPlain(a) - isPlain(b) || NAMES.compare(a.kind, b.kind) || NAMES.compare(a.name, b.name);
}

const isBuiltIn = ({ revisions, first }) =>
  !revisions.length &&
  !first.metadata.ownerReferences &&
  (first.metadata.managedFields ?? []).every((entry) => OWN_MANAGERS.test(entry.manager));

/** Returns those that have no owner here. Owners may form a ring, which is broken where it would close. */
function linkOwners(nodes) {
  const byUid = new Map(nodes.map((node) => [node.state.metadata.uid, node]));
  for (const node of nodes) {
    const references = node.state.metadata.ownerReferences ?? [];
    const owner = references
      .toSorted((a, b) => !a.controller - !b.controller)
      .map(({ uid }) => byUid.get(uid))
      .find(Boolean);
    let above = owner;
    while (above && above !== node) above = above.owner;
    if (owner && !above) (node.owner = owner).children.push(node);
  }
  const roots = nodes.filter((node) => !node.owner);
  if (!view.words.length) return roots;
  const touched = new Set(view.steps.map(subjectOf));
  return roots.filter((root) => keepMatches(root, touched));
}

function keepMatches(node, touched) {
  const { object, state } = node;
  node.children = node.children.filter((child) => keepMatches(child, touched));
  return (
    node.children.length ||
    touched.has(object) ||
    hasWords(`${object.kind} ${object.id} ${healthOf(object.resource, state)[1]}`.toLowerCase())
  );
}

/** The user's namespaces, then Kubernetes' own, then what is in none. */
function groupsOf(roots) {
  const rank = (namespace) => (!namespace ? 2 : namespace.startsWith("kube-") ? 1 : 0);
  const groups = Map.groupBy(roots, (root) => root.object.namespace);
  return [...groups].sort(([a], [b]) => rank(a) - rank(b) || NAMES.compare(a, b));
}

function addRows(node, depth) {
  tree.rows.push(Object.assign(node, { depth }));
  if (!tree.folded.has(node.id)) for (const child of node.children) addRows(child, depth + 1);
}

function fold(id) {
  if (!tree.folded.delete(id)) tree.folded.add(id);
  showTree();
}

function treeRow({ id, title, object, state, children, depth }) {
  const roles = {
    role: "treeitem",
    "aria-level": depth + 2,
    "aria-expanded": children.length ? !tree.folded.has(id) : undefined,
  };
  const folder = el(
    "span.fold",
    children.length ? { onclick: () => object && fold(id) } : {},
    children.length > 0 && "›",
  );
  if (!object) return el("div.row.group", { ...roles, onclick: () => fold(id) }, folder, title);
  const isGone = !stateAt(object, view.index);
  const [tone, health] = isGone ? ["none", "Deleted"] : healthOf(object.resource, state);
  return el(
    `div.row.${isGone ? "gone" : "there"}`,
    {
      ...roles,
      "aria-selected": object === view.object,
      title: `${object.kind} ${object.key}`,
      onclick: () => go({ object: id }),
    },
    Array.from({ length: Math.min(depth, DEEPEST_INDENT) }, () => el("span.indent")),
    folder,
    el(`span.dot.${tone}`),
    el("span.kind.clipped", object.kind),
    el("span.subject.clipped", object.name),
    object.finding && badge("bad", object.finding),
    el(`span.health.clipped.${tone}`, health),
  );
}
