"""What a CRD says of its fields is published, with or without the extra `explain`."""

import subprocess

from support.definitions import STRING, definition, fields, version
from support.programs import require


def test_kubectl_explain_shows_a_crds_own_descriptions(bare, tmp_path):
    described = version(spec=fields(word=STRING | {"description": "What to say."}) | {"description": "The wish."})
    described["schema"]["openAPIV3Schema"]["properties"]["kind"] = STRING | {"description": "Always Gizmo."}
    bare.apply(definition(described))
    command = [require("kubectl"), "--kubeconfig", bare.kubeconfig, "--cache-dir", tmp_path, "explain"]

    spec, kind = (subprocess.check_output([*command, f"gizmo.{field}"], text=True) for field in ("spec", "kind"))

    assert "The wish." in spec
    assert "What to say." in spec
    assert "Always Gizmo." in kind or "Kind is a" in kind  # the extra has the words that the real server puts there
