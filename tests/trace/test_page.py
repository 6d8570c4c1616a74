"""The page, in a real browser."""

import os
import re

import pytest
from playwright.sync_api import expect

import kubesim

from support.browser import chromium, find_chromium
from support.http import Api
from support.objects import CONFIG_MAPS, config_map, deployment
from support.traces import OPERATOR, live_page, make_revisions

WEB = "/apis/apps/v1/namespaces/default/deployments/web"
MARKUP = "</script><img src=x onerror=alert(1)><!-- $script"
PATIENCE = 90_000


@pytest.fixture(scope="module")
def tab():
    if not find_chromium():
        (pytest.fail if os.environ.get("KUBESIM_NO_SKIPS") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE)
        yield page


@pytest.fixture
def page(tab):
    """Any error in a script, and anything that the page's policy refuses, fails the test."""
    errors = []

    def note(error):
        errors.append(str(error))

    for event in ("pageerror", "console"):
        tab.on(event, note)
    yield tab
    for event in ("pageerror", "console"):
        tab.remove_listener(event, note)
    assert errors == []


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    with kubesim.Cluster(trace=True) as kube, Api(kube.kubeconfig) as api:
        kube.apply(deployment(), manager="gitops")
        kube.settle()
        kube.append_logs(kube.list("pods")[0]["metadata"]["name"], f"listening {MARKUP}\n")
        with kube.fail(verb="get", status=503):
            api.get(WEB, headers=OPERATOR)
        api.post(CONFIG_MAPS, config_map("markup", __proto__=MARKUP), headers={"User-Agent": "<img src=x>"}).ok()
        kube.clock.advance(3600)
        for _ in range(2):
            kube.patch("deployment", "web", {"spec": {"replicas": 0}}, manager="gitops")
            api.patch(WEB, {"spec": {"replicas": 1}}, headers=OPERATOR).ok()
        kube.set_outcome("ImagePullBackOff", image="nginx:2")
        kube.apply(deployment(image="nginx:2"), manager="gitops")
        kube.clock.advance(30)
        return kube.trace(tmp_path_factory.mktemp("story") / "trace.html", title=MARKUP).as_uri()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def choose(page, words):
    """Search, and go to the first step that is found."""
    page.fill("#search", words)
    page.locator("#steps .row").first.click()


def test_a_moment_shows_the_objects_of_then_under_their_owners(page, story):
    page.goto(story)
    assert texts(page, "#lanes button")[:4] == ["test", "operator", "<img src=x>", "deployment"]
    expect(page.locator("#tree [aria-level='4']", has_text="Pod").filter(has_text="ImagePull")).to_have_count(1)

    press(page, "Home", "n")
    assert texts(page, "#step .what") == ["get deployments web fault: 503"]
    shapes = [r"default", r"Deployment web fight 1/1", r"ReplicaSet web-\w+ 1/1", r"Pod web-\S+ Running"]
    assert all(map(re.search, shapes, texts(page, "#tree .row")[:4]))

    page.locator("#canvas").click(position={"x": 5, "y": 36})
    assert texts(page, "#step .what") == ['apply(Deployment web, manager="gitops")']
    expect(page.locator("#tree")).not_to_contain_text("Pod")


def test_a_fight_leads_to_its_diff_and_to_the_owners_and_the_link_keeps_the_view(page, story):
    page.goto(story)
    page.get_by_text("gitops and operator fight over spec.replicas").click()
    assert texts(page, ".card.current .line") == ["spec:", "replicas: 0", "replicas: 1"]
    assert texts(page, ".card.current :is(.who, .removed)") == ["operator", "replicas: 0"]

    press(page, "2", "t")
    expect(page).to_have_url(re.compile("theme=dark"))
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    for line, owner in (("replicas: 1", "operator"), ("image: nginx:1", "gitops")):
        expect(page.locator(".line", has_text=line).first.locator(".owners")).to_have_attribute("title", owner)


def test_a_pod_has_its_admission_events_and_logs(page, story):
    page.goto(story)
    choose(page, "replicaset created pods/")
    expect(page.locator(".admission", has_text="DefaultTolerationSeconds")).to_contain_text("tolerationSeconds: 300")
    press(page, "3")
    expect(page.locator("#tab")).to_have_text("No Events up to this moment.")
    press(page, "Escape", "n", "ArrowDown", "ArrowDown")
    assert "Started" in texts(page, "#tab .badge")
    press(page, "4")
    assert texts(page, "#tab pre") == [f"listening {MARKUP}"]


def test_filters_narrow_the_steps(page, story):
    page.goto(story)
    page.locator("#lanes").get_by_text("operator").click()
    assert texts(page, "#steps .verb") == ["get", "updated", "updated"]
    page.get_by_role("button", name="Writes").click()
    assert texts(page, "#steps .badge") == ["fault: 503"]
    page.fill("#search", "no such words")
    expect(page.locator("#steps")).to_have_text("No step matches.")


def test_text_stays_text_and_nothing_is_loaded(page, story):
    page.goto("about:blank")
    page.goto(story)
    choose(page, "created configmaps/default/markup")
    page.get_by_text("What was sent").click()
    expect(page.locator("#step .yaml")).to_contain_text(f"__proto__: {MARKUP}")
    assert texts(page, "h1") == [MARKUP]
    assert page.locator("img").count() == 0
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0


def test_a_trace_of_ten_thousand_revisions_opens_and_says_that_it_was_cut_short(page, bare, tmp_path):
    make_revisions(bare, 101)
    page.goto(bare.trace(tmp_path / "large.html").as_uri())
    expect(page.locator("#facts")).to_contain_text("10,000 revisions")
    expect(page.locator("#notices")).to_contain_text("Cut short")
    press(page, "Home", "]", "+", "+")
    assert texts(page, ".card.current .added") == ["value: odd"]
    assert page.locator("#steps .row").count() < 100


def test_the_live_page_keeps_up(page, bare):
    with live_page(bare) as address:
        page.goto(address)
        expect(page.locator("#steps")).to_have_text("Nothing has happened yet.")
        bare.create(config_map("news"))
        expect(page.locator("#tree")).to_contain_text("news")
        expect(page.locator("#verdict")).to_have_text("Live")
        page.goto("about:blank")
