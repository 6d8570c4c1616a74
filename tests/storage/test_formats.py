"""Files that earlier releases wrote. They are never made again: a new format adds files of its own."""

import json
import lzma
from pathlib import Path

import pytest

import kubesim

from support.objects import config_map, names, revision

FORMATS = Path(__file__).with_name("formats")


def unpacked(name):
    return lzma.decompress((FORMATS / f"{name}.xz").read_bytes())


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("sort", ["data", "snapshot"])
def test_a_file_of_every_format_opens_whole(version, sort, tmp_path):
    (tmp_path / sort).write_bytes(unpacked(f"{version}.{sort}"))
    stored = json.loads(unpacked(f"{version}.objects.json"))
    with kubesim.Cluster(controllers="none", **{sort: tmp_path / sort}) as cluster:
        assert [cluster.get(obj["kind"], obj["metadata"]["name"]) for obj in stored] == stored
        assert names(cluster.list("configmaps")) == names(cluster.list("configmaps", labels="tier=web")) == ["settings"]
        assert revision(cluster.create(config_map("new"))) > max(map(revision, stored))
        rival = {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30080}]}
        with pytest.raises(kubesim.ApiError, match="already allocated"):
            cluster.create({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "rival"}, "spec": rival})
