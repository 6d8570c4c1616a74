"""What surprises people on a real cluster. A simulator that smooths these over hides their bugs."""

DEPLOYMENT = "/apis/apps/v1/namespaces/{ns}/deployments/shop"
SECRET = "/api/v1/namespaces/{ns}/secrets/login"


def _deployment(ports=(), **spec):
    container = {"name": "shop", "image": "shop:1", "ports": [{"containerPort": port} for port in ports]}
    template = {"metadata": {"labels": {"app": "shop"}}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": {"app": "shop"}}, "template": template, **spec}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "shop"}, "spec": spec}


def scaling_takes_replicas_from_the_applier(api):
    api.apply(DEPLOYMENT, _deployment(replicas=2), "release")
    api.patch(f"{DEPLOYMENT}/scale", {"spec": {"replicas": 6}}, fieldManager="autoscaler")
    api.apply(DEPLOYMENT, _deployment(replicas=2), "release")
    api.apply(DEPLOYMENT, _deployment(), "release")


def a_repeated_port_can_be_created_but_not_applied(api):
    api.apply(DEPLOYMENT, _deployment([7000, 7000]), "release")
    api.post(DEPLOYMENT.removesuffix("/shop"), _deployment([7000, 7000]))


def string_data_that_leaves_the_manifest_stays_in_the_secret(api):
    for key in ("old", "new"):
        api.apply(
            SECRET,
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {key: "x"}},
            "release",
        )


def an_annotation_raises_a_deployments_generation(api):
    api.apply(DEPLOYMENT, _deployment(), "release")
    api.patch(DEPLOYMENT, {"metadata": {"labels": {"a": "b"}}})
    api.patch(DEPLOYMENT, {"metadata": {"annotations": {"a": "b"}}})


def an_unknown_rollout_strategy_is_refused(api):
    api.post(DEPLOYMENT.removesuffix("/shop"), _deployment(strategy={"type": "BlueGreen"}))
