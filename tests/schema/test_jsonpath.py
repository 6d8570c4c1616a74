import pytest

from kubesim.registry.meta.jsonpath import JsonPath

OBJECT = {
    "labels": {"a.b/c": "x"},
    "conditions": [
        {"type": "Ready", "status": "True", "age": 3},
        {"type": "Old", "status": "False", "age": 9, "why": ""},
    ],
}


@pytest.mark.parametrize(
    ("path", "found"),
    [
        (r".labels.a\.b/c", ["x"]),
        (r".labels['a\.b/c']", ["x"]),
        (".labels.*", ["x"]),
        (".missing.deeper", []),
        (".conditions[-1].type", ["Old"]),
        (".conditions[*].age", [3, 9]),
        (".conditions[1,0].age", [9, 3]),
        (".conditions[::2].age", [3]),
        (".conditions[5]", []),
        ('.conditions[?(@.type=="Ready")].status', ["True"]),
        (".conditions[?(@.type != 'Ready')].status", ["False"]),
        (".conditions[?(@.age>=4)].type", ["Old"]),
        (".conditions[?(@.why)].type", ["Old"]),
        (".conditions[?(@.age=='3')].type", []),
        ("..age", [3, 9]),
    ],
)
def test_paths_find_values(path, found):
    assert JsonPath(path).find(OBJECT) == found


@pytest.mark.parametrize("path", [".a[", ".a[x]", ".a[?(@.b", ".a[?(@.b=='c)]", "....a", ".a,b", ".a" * 5000])
def test_a_malformed_path_is_refused(path):
    with pytest.raises(ValueError):
        JsonPath(path)


def test_a_path_that_multiplies_its_results_gives_up():
    nested = 1
    for _ in range(40):
        nested = [nested]
    assert JsonPath("[0,0]" * 40).find(nested) == []
