"""Field sets behave as Python's sets of paths do."""

import operator
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubesim.registry.fieldmanager.fieldset import FieldSet, difference, intersection, members, tree_of, union

paths = st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple), max_size=8)


@given(paths)
def test_a_set_has_the_paths_that_it_was_made_of(given_paths):
    assert sorted(members(tree_of(given_paths))) == sorted(tuple(f"f:{n}" for n in path) for path in given_paths)


@pytest.mark.parametrize(
    ("ours", "pythons"), [(union, operator.or_), (difference, operator.sub), (intersection, operator.and_)]
)
@given(left=paths, right=paths)
def test_set_algebra_gives_the_one_spelling_and_changes_no_operand(ours, pythons, left, right):
    operands = tree_of(left), tree_of(right)
    before = deepcopy(operands)
    assert ours(*operands) == tree_of(pythons(left, right))
    assert operands == before


@given(paths, paths)
def test_cutting_subtrees_removes_all_that_lies_at_or_below_them(owned, roots):
    kept = {path for path in owned if not any(path[: len(root)] == root for root in roots)}
    assert FieldSet(tree_of(roots)).cut_from(tree_of(owned)) == tree_of(kept)
