"""kind's admin, who is known by a client certificate."""

import base64
from pathlib import Path

from ..certificates import new_client_certificate
from ..credentials import Credentials, write_config
from ..settings import CONTEXT, KIND_CONTEXT

ADMINS = "kubeadm:cluster-admins"


def write_kind_kubeconfig(credentials: Credentials, path: Path, url: str) -> None:
    """The token of kubesim's own admin is there as a second user, for its commands."""
    config = credentials.kubeconfig_of(url, credentials.token, CONTEXT, "default")
    pair = new_client_certificate(credentials.authority, "kubernetes-admin", [ADMINS])
    pems = {"client-certificate-data": pair.certificate_pem, "client-key-data": pair.key_pem}
    user = {name: base64.b64encode(pem.encode()).decode() for name, pem in pems.items()}
    config |= {
        "current-context": KIND_CONTEXT,
        "clusters": [config["clusters"][0] | {"name": KIND_CONTEXT}],
        "users": [{"name": KIND_CONTEXT, "user": user}, *config["users"]],
        "contexts": [{"name": KIND_CONTEXT, "context": {"cluster": KIND_CONTEXT, "user": KIND_CONTEXT}}],
    }
    write_config(path, config)
