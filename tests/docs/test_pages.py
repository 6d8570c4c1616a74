import pytest

from support.docs import run_page
from support.programs import require


@pytest.mark.parametrize("page", ["docs/testing.md", "docs/operators.md", "docs/versions.md"])
def test_the_examples_pass(page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md"])
def test_commands_print_what_the_page_shows(page, kube, tmp_path):
    require("kubectl")
    run_page(page, tmp_path)


def test_the_examples_of_streams_pass(tmp_path):
    require("kubectl")
    run_page("docs/streams.md", tmp_path)
