from support.docs import run_page


def test_the_examples_pass(tmp_path):
    run_page("docs/controllers.md", tmp_path)
