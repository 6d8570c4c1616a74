from support.docs import run_page
from support.programs import require
from support.sandbox import require_sandbox


def test_the_operator_runs_under_its_chart(tmp_path):
    require("kubectl")
    require("helm")
    require_sandbox()
    run_page("docs/programs.md", tmp_path)
