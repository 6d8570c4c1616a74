from support.docs import run_page
from support.programs import require


def test_the_examples_pass(tmp_path):
    require("kubectl")
    run_page("docs/trace.md", tmp_path)
