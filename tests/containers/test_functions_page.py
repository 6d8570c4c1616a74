from support.docs import run_page
from support.programs import require


def test_the_examples_run(tmp_path):
    require("kubectl")
    run_page("docs/functions.md", tmp_path)
