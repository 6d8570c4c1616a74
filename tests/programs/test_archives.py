import tarfile

import pytest

import kubesim

from support.sandbox import docker_archive, link, oci_layout, output, pod, state, tar_of


def cluster(archive, **fields):
    (file := archive.parent / "programs.yaml").write_text(str([{"archive": archive.name, **fields}]))
    return kubesim.Cluster(programs=file)


@pytest.mark.parametrize("save", [docker_archive, oci_layout])
def test_an_archive_brings_its_name_its_settings_and_its_layers(root, tmp_path, save):
    lower = tar_of({"app/gone": "", "app/kept": "old", "app/dir/old": "", "lib-link": link("/app")}, root)
    changes = {"app/.wh.gone": "", "app/dir/new": "", "app/dir/.wh..wh..opq": "", "lib-link/kept": "new\n"}
    upper = tar_of(changes | {"app/twin": link("app/kept", tarfile.LNKTYPE)}, mode="w:gz")
    config = {"Entrypoint": ["sh", "-c"], "Env": ["A=b=c"], "User": "app", "WorkingDir": "/app"}
    script = "echo * dir/* $A `id -u`; cat twin"
    archive = save(tmp_path / "app", "docker.io/library/app:latest", [lower, upper], Cmd=[script], **config)
    with cluster(archive) as kube:
        assert output(kube, pod("app", "app")) == "dir kept twin dir/new b=c 1234\nnew\n"
        assert output(kube, pod("other-tag", "app:2")) == ""


def test_no_entry_is_written_outside_the_image(root, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("host")
    entries = [("out", link(outside)), ("out/new", "1"), ("out/.wh.kept", ""), ("up", link("../" * 20))]
    entries += [(f"up{outside}/other", "2"), ("file", link(outside / "kept")), ("file", "3"), (f"{outside}/abs", "4")]
    with cluster(docker_archive(tmp_path / "app.tar", "app:1", [tar_of(entries, root)])) as kube:
        assert output(kube, pod("app", "app:1", "cat", "/out/new", "/out/other", "/file", "/out/abs")) == "1234"
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"kept": "host"}


@pytest.mark.parametrize(
    ("layer", "why"),
    [
        (lambda _: tar_of({"../escaped": ""}), "the entry '../escaped' leads out of its folder"),
        (lambda _: tar_of({"a/.wh...": ""}), "leads out of its folder"),
        (lambda file: tar_of({"stolen": link(file, tarfile.LNKTYPE)}), "No such file"),
        (lambda _: tar_of([("a", link("a")), ("a/b", "")]), "Too many levels of symbolic links"),
        (lambda _: tar_of({"a": "x" * 2000})[:1000], "unexpected end of data"),
        (lambda _: b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    ],
)
def test_a_bad_layer_is_a_failed_pull(tmp_path, layer, why):
    (file := tmp_path / "file").touch()
    with cluster(docker_archive(tmp_path / "app.tar", "app:1", [layer(file)], Cmd=["sh"])) as kube:
        kube.create(pod("app", "app:1"))
        waiting = state(kube, "app", "waiting")
    assert waiting["reason"] in ("ErrImagePull", "ImagePullBackOff")
    assert "app.tar cannot be read" in waiting["message"]
    assert why in waiting["message"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"no tar", "it is not a tar file"),
        (tar_of({"a": ""}), "neither the manifest.json"),
        (tar_of({"manifest.json": "[{}]"}), "its manifest is malformed"),
        (tar_of({"index.json": "{"}), "index.json is not JSON"),
    ],
    ids=range(4),
)
def test_a_bad_archive_stops_the_start_unless_its_image_is_named(tmp_path, content, why):
    (archive := tmp_path / "app.tar").write_bytes(content)
    with pytest.raises(Exception, match=f"app.tar cannot be read: .*{why}"):
        cluster(archive)
    with cluster(archive, image="app") as kube:
        kube.create(pod("app", "app"))
        assert why in state(kube, "app", "waiting")["message"]
