"""Scenarios that behave as on the real server but word a message differently, each with the reason."""

WORDING = {}

WORDING |= dict.fromkeys(
    (
        "updates/job-suspended:spec:remove",
        "updates/job-own-selector:spec.template.metadata.labels.app:other",
        "updates/job-suspended:spec.template.spec.restartPolicy:to-Never",
        "updates/job:spec.template.spec.restartPolicy:to-OnFailure",
        "updates/job-indexed:spec.template.spec.containers[0].image:remove",
        "updates/job-suspended:spec.template:remove",
        "updates/job:spec.template.spec.containers:remove",
        "updates/job:spec.template.spec.containers[0].name:remove",
        "updates/job-own-selector:spec.template.metadata.labels.extra:add",
        "updates/job-indexed:spec.template.spec.restartPolicy:to-OnFailure",
    ),
    "the real server prints a Job's pod template as its internal Go struct",
)
