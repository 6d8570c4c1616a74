import json

import pytest

from kubesim.manifests.loader import ManifestError, load, load_text

from support.files import write_files
from support.programs import kubesim, require


def config_map(name, **more):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, **more}


def text_of(name):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n"


A, B = config_map("a"), config_map("b")
FORMS = {
    "several documents": f"{text_of('a')}---\n{text_of('b')}",
    "empty documents between": f"---\n# nothing\n---\n{text_of('a')}...\n---\n---\n{text_of('b')}---\n",
    "a byte order mark and CRLF": f"\ufeff{text_of('a')}---\n{text_of('b')}".replace("\n", "\r\n"),
    "JSON values in a row": f"{json.dumps(A, indent=2)}\n{json.dumps(B)}",
    "JSON indented with tabs": json.dumps(A, indent="\t") + json.dumps(B, indent="\t"),
    "JSON documents": f"{json.dumps(A)}\n---\n{json.dumps(B)}\n",
    "a List": json.dumps({"apiVersion": "v1", "kind": "List", "items": [A, B]}),
    "a List in a List": json.dumps({"kind": "List", "items": [A, {"kind": "List", "items": [B]}]}),
    "a server's list, whose items have no kind": json.dumps(
        {"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": obj["metadata"]} for obj in (A, B)]}
    ),
}
FAULTS = {
    "kind: ConfigMap\n": "apiVersion is not set",
    "apiVersion: 1\nkind: ConfigMap\n": "apiVersion must be text",
    "- a\n": "expected an object with apiVersion and kind, found a list",
    "hello\n": "expected an object with apiVersion and kind, found plain text",
    "apiVersion: v1\nkind: Pod\nmetadata: web\n": "metadata must be a map",
    "kind: List\nitems: [{apiVersion: v1}]\n": "items[0]: kind is not set",
    "kind: List\nitems: 3\n": "items must be a list",
    text_of("b")
    + text_of("c"): 'line 10: key "apiVersion" already set in map; is a `---` missing between two objects?',
    "metadata:\n\tname: b\n": "line 7 is indented with a tab",
    "apiVersion:\xa0v1\nkind: Pod\n": "line 6 holds a no-break space",
    "```yaml\nkind: Pod\n```\n": "line 6 is a Markdown fence",
    '{\n  // why\n  "kind": "Pod"\n}\n': "line 7 is a comment that neither JSON nor YAML allows",
    '// why\n{\n  "kind": "Pod"\n}\n': "line 6 is a comment that neither JSON nor YAML allows",
    "a: *missing\n": "line 6: unknown anchor 'missing' referenced",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_file_gives_the_same_objects(form, tmp_path):
    write_files(tmp_path, {"app.yaml": FORMS[form]})

    assert load([tmp_path / "app.yaml"]) == [A, B]


@pytest.mark.parametrize("text", FAULTS)
def test_an_error_names_the_file_the_document_and_the_cause(text, tmp_path):
    write_files(tmp_path, {"app.yaml": f"{text_of('a')}---\n{text}"})

    with pytest.raises(ManifestError) as refusal:
        load([tmp_path])

    assert str(refusal.value).startswith(f"{tmp_path / 'app.yaml'}: document 2: ")
    assert str(refusal.value).endswith(FAULTS[text])


def test_scalars_mean_what_they_mean_to_kubectl():
    (obj,) = load_text(text_of("a") + "values: [yes, 0644, 1e3, 2001-02-03, '1']\n")

    assert obj["values"] == [True, 420, 1000, "2001-02-03", "1"]


def test_a_folder_is_read_by_name_and_a_kustomization_in_it_is_built(tmp_path):
    files = {"b.YML": B, "a.json": json.dumps(A), "c/d.yaml": config_map("d"), "empty.yaml": ""}
    ignored = {"README.md": "# App", ".git/x.yaml": "?", "k/unlisted.yaml": config_map("unlisted")}
    built = {"k/kustomization.yaml": {"namePrefix": "k-", "resources": ["a.yaml"]}, "k/a.yaml": A}

    objects = load([write_files(tmp_path, files | ignored | built)])

    assert [obj["metadata"]["name"] for obj in objects] == ["a", "b", "d", "k-a"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.yaml", "missing.yaml: No such file or directory"),
        ("notes", "notes: the folder holds no .json, .yaml, .yml files"),
        ("empty.yaml", "empty.yaml: found no objects"),
        ("latin.yaml", "latin.yaml: line 4 is not UTF-8 text; save the file as UTF-8"),
        ("wide.yaml", "wide.yaml: it looks like UTF-32, or UTF-16 without a byte order mark; save the file as UTF-8"),
        ("https://example.invalid/a.yaml", "a.yaml: URLs are not supported; download the file first"),
        ("", "the path of a manifest is empty"),
    ],
)
def test_a_source_that_cannot_be_read_is_named(source, cause, tmp_path, monkeypatch):
    files = {"notes/a.txt": "", "empty.yaml": "# later\n", "latin.yaml": text_of("café").encode("latin-1")}
    files["wide.yaml"] = text_of("a").encode("utf-16-le")
    monkeypatch.chdir(write_files(tmp_path, files))

    with pytest.raises(ManifestError) as refusal:
        load([source])

    assert str(refusal.value).endswith(cause)


def test_load_takes_standard_input_and_kustomizations(tmp_path):
    write_files(tmp_path, {"kustomization.yaml": {"namePrefix": "k-", "resources": ["a.yaml"]}, "a.yaml": A})
    flags = ["--controllers", "none", "--load", tmp_path, "--load", "-"]

    done = kubesim("run", *flags, "--", require("kubectl"), "get", "configmaps", "-o", "name", stdin=text_of("b"))

    assert done.stdout == "configmap/b\nconfigmap/k-a\n", done.stderr


def test_a_cluster_stores_nothing_from_a_folder_with_a_faulty_file(bare, tmp_path):
    write_files(tmp_path, {"a.yaml": A, "b.yaml": "kind: ConfigMap\n"})

    with pytest.raises(ManifestError, match=r"b\.yaml: document 1: apiVersion is not set"):
        bare.apply(tmp_path)

    assert bare.list("configmaps") == []


@pytest.mark.parametrize("server_side", [True, False])
def test_a_namespace_and_a_definition_may_follow_the_objects_that_need_them(server_side, bare):
    schema = {"openAPIV3Schema": {"type": "object"}}
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}}
    objects = [
        {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a", "namespace": "shop"}},
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.example.com"},
            "spec": spec | {"versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]},
        },
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}},
    ]

    stored = bare.apply({"apiVersion": "v1", "kind": "List", "items": objects}, server_side=server_side)

    assert [obj["metadata"]["name"] for obj in stored] == ["a", "widgets.example.com", "shop"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_with_a_bom_is_read_as_kubectl_reads_it(encoding, tmp_path):
    def saved(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)

    write_files(tmp_path, {"a.yaml": saved(text_of("café")), "kustomization.yaml": saved("resources: [a.yaml]\n")})

    assert [obj["metadata"]["name"] for obj in load([tmp_path / "a.yaml", tmp_path])] == ["café", "café"]
