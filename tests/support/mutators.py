"""Gatekeeper's kinds in a few words. Mutators are for pods unless `kinds` gives another group and kind."""


def _object(api_version, kind, name, spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def _apply_to(kinds, **more):
    return [{"groups": [kinds[0]], "versions": ["v1"], "kinds": [kinds[1]], **more}]


def _bound(kind, name, location, *, kinds=("", "Pod"), match=None, operations=(), **parameters):
    spec = {"applyTo": _apply_to(kinds, operations=list(operations)), "match": match or {}, "location": location}
    version = "v1alpha1" if kind == "AssignImage" else "v1"
    return _object(f"mutations.gatekeeper.sh/{version}", kind, name, spec | {"parameters": parameters})


def assign(name, location, value=None, *, source=None, **options):
    return _bound("Assign", name, location, assign=source or {"value": value}, **options)


def assign_image(name, location="spec.containers[name: *].image", **options):
    return _bound("AssignImage", name, location, **options)


def modify_set(name, location, values, **options):
    return _bound("ModifySet", name, location, values={"fromList": values}, **options)


def assign_metadata(name, location, value=None, *, source=None, match=None):
    spec = {"match": match or {}, "location": location, "parameters": {"assign": source or {"value": value}}}
    return _object("mutations.gatekeeper.sh/v1", "AssignMetadata", name, spec)


def expansion_template(name, source="spec.template", *, kinds=("apps", "Deployment"), generated="Pod"):
    made = {"group": "" if generated == "Pod" else "batch", "version": "v1", "kind": generated}
    spec = {"applyTo": _apply_to(kinds), "templateSource": source, "generatedGVK": made}
    return _object("expansion.gatekeeper.sh/v1alpha1", "ExpansionTemplate", name, spec)


def provider(name, **spec):
    return _object("externaldata.gatekeeper.sh/v1beta1", "Provider", name, spec)


def pod(name="web", *images, **metadata):
    containers = [{"name": f"c{index}", "image": image} for index, image in enumerate(images or ["nginx"])]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, **metadata},
        "spec": {"containers": containers},
    }


def deployment(name="web"):
    labels = {"app": name}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod()["spec"]}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}
