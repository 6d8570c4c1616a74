import pytest

from support.docs import run_page
from support.programs import require


@pytest.mark.parametrize("page", ["docs/testing.md", "docs/operators.md"])
def test_the_examples_pass(page, tmp_path):
    run_page(page, tmp_path)


def test_the_command_line_prints_what_its_page_shows(kube, tmp_path):
    require("kubectl")
    run_page("docs/cli.md", tmp_path)
