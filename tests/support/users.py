"""Acting as someone other than the admin."""

from support.http import Api

RBAC = "/apis/rbac.authorization.k8s.io/v1"


def as_user(name, *, group=None):
    """Headers for one request."""
    return {"Impersonate-User": name} | ({"Impersonate-Group": group} if group else {})


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def rule(verbs, resources, group="", **more):
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


def grant(api: Api, user, *rules, everywhere=False):
    """In the client's namespace, through a role and a binding that are named for the user."""
    where, kind = (RBAC + "/cluster", "ClusterRole") if everywhere else (RBAC + "/namespaces/{ns}/", "Role")
    api.post(f"{where}roles", {"metadata": {"name": user}, "rules": list(rules)}).ok()
    binding = {"roleRef": {"kind": kind, "name": user}, "subjects": [{"kind": "User", "name": user}]}
    api.post(f"{where}rolebindings", {"metadata": {"name": user}, **binding}).ok()


def whoami(api: Api, headers):
    """The user's details, or the code of the refusal."""
    reply = api.post("/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, headers=headers)
    return reply["status"]["userInfo"] if reply.code == 201 else reply.code
