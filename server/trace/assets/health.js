// How an object is doing: a tone (good, busy, bad or none), and a few words.

const STARTING = ["ContainerCreating", "PodInitializing"];
const GOOD_CONDITIONS = ["Ready", "Available", "Complete", "Established", "Approved", "Succeeded", "Healthy"];
const BAD_CONDITIONS = ["Failed", "ReplicaFailure", "Degraded", "Stalled", "Denied"];
const PHASES = new Map([
  ...["Active", "Bound", "Available", "Running", "Ready", "Succeeded", "Completed"].map((phase) => [phase, "good"]),
  ...["Failed", "Error", "Lost"].map((phase) => [phase, "bad"]),
]);
const WORKLOADS = [
  "deployments.apps",
  "replicasets.apps",
  "statefulsets.apps",
  "daemonsets.apps",
  "replicationcontrollers",
];

// A custom resource's status may have any shape.
const listOf = (value) => (Array.isArray(value) ? value.filter(Boolean) : []);
const conditionOf = (status, types, value) =>
  listOf(status.conditions).find((found) => types.includes(found.type) && (!value || found.status === value));
const wordsOf = (condition, otherwise) => (typeof condition.reason === "string" && condition.reason) || otherwise;

function healthOf(resource, state) {
  const status = state.status ?? {};
  if (state.metadata.deletionTimestamp) return ["warning", "Terminating"];
  if (resource === "pods") return podHealth(status);
  const trouble = conditionOf(status, BAD_CONDITIONS, "True");
  if (trouble) return ["bad", wordsOf(trouble, trouble.type)];
  if (WORKLOADS.includes(resource)) return workloadHealth(state, status);
  const condition = conditionOf(status, GOOD_CONDITIONS);
  if (condition?.status === "True") return ["good", condition.type];
  if (condition) return ["bad", wordsOf(condition, `Not ${condition.type}`)];
  if (resource === "jobs.batch") return ["busy", state.spec.suspend ? "Suspended" : `${status.active ?? 0} active`];
  return typeof status.phase === "string" ? [PHASES.get(status.phase) ?? "busy", status.phase] : ["none", ""];
}

function podHealth(status) {
  if (status.phase === "Succeeded") return ["good", "Completed"];
  for (const { state } of [...listOf(status.initContainerStatuses), ...listOf(status.containerStatuses)]) {
    if (state?.waiting?.reason && !STARTING.includes(state.waiting.reason)) return ["bad", state.waiting.reason];
    if (state?.terminated?.exitCode) return ["bad", state.terminated.reason ?? "Error"];
  }
  const unscheduled = conditionOf(status, ["PodScheduled"], "False");
  if (unscheduled || status.phase === "Failed") return ["bad", wordsOf(unscheduled ?? status, "Failed")];
  if (conditionOf(status, ["Ready"], "True")) return ["good", "Running"];
  return ["busy", status.phase === "Running" ? "Not ready" : (status.phase ?? "Pending")];
}

function workloadHealth(state, status) {
  const stalled = conditionOf(status, ["Progressing"], "False");
  if (stalled) return ["bad", wordsOf(stalled, "Stalled")];
  const wanted = status.desiredNumberScheduled ?? state.spec.replicas ?? 0;
  const ready = status.numberReady ?? status.readyReplicas ?? 0;
  const isCurrent = status.observedGeneration >= state.metadata.generation && (status.replicas ?? wanted) === wanted;
  if (!isCurrent) return ["busy", `${ready}/${wanted}, updating`];
  return [ready !== wanted ? "busy" : wanted ? "good" : "none", `${ready}/${wanted}`];
}
