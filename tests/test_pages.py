"""The demo and the report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from samples import MILL, RIVER, write_jsonl

from tag_and_correct import demo
from tag_and_correct.cli import main
from tag_and_correct.keywords import load_pipeline

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
FOUNDED = "When was Orsk Mill founded?"
MARKUP = '<img src=x onerror="document.title=1"> ${document.title=2} {{x}} <b>$5 or $6</b>'
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def address(bundled, monkeypatch):
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setenv("GRADIO_SERVER_NAME", "localhost")
    app = demo.build(bundled, load_pipeline())
    yield demo.serve(app)
    assert (app.server.config.host, app.share, app.analytics_enabled) == ("127.0.0.1", False, False)
    app.close()


def open_page(browser, address):
    """The page, and a list of the requests for anything else, none of which is let out."""
    page, outside = browser.new_page(), []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.goto(address)
    return page, outside


@needs_chromium
def test_the_demo_shows_each_step(browser, address):
    page, outside = open_page(browser, address)
    result = page.locator("#result")
    expect(result).to_contain_text("(The lighthouse; was built; in 1858)")

    def ask(question, passage):
        page.get_by_role("textbox", name="Question").fill(question)
        page.get_by_role("textbox", name="Passage").fill(passage)
        page.get_by_role("button", name="Find the fact").click()

    ask(FOUNDED, MILL)
    expect(result.locator(".tuple")).to_have_text("(Orsk Mill; was founded; in 1911)")
    expect(result).to_contain_text("(Orsk Mill; founded; in 1911)")
    expect(result.locator(".tuple ins")).to_have_text("was")
    expect(result.locator(".notes")).to_contain_text("score:")
    expect(result.locator("code")).to_contain_text("Mill")
    assert "Mill" in result.locator(".keyword").all_inner_texts()
    assert (
        result.locator(".tuple .subject").evaluate("e => getComputedStyle(e).borderBottomStyle")
        == "solid"
    )
    ask(FOUNDED, RIVER)
    expect(result).to_contain_text("No answer found.")
    ask("", MILL)
    expect(result).to_contain_text("the question is empty")
    ask(MARKUP, MILL)
    expect(result).to_contain_text(MARKUP)
    assert (page.title(), result.locator("img").count(), outside) == ("tag-and-correct", 0, [])


@needs_chromium
def test_the_report_stands_alone_and_shows_markup_as_text(browser, tmp_path):
    rows = [{"id": MARKUP, "question": FOUNDED, "passage": MILL}, {"question": FOUNDED, MARKUP: 1}]
    source, report = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "report.html"
    main(["extract", str(source), "--format", "html", "-o", str(report)])
    page, outside = open_page(browser, report.as_uri())
    assert page.locator("h2").first.inner_text() == f"{MARKUP} {FOUNDED}"
    assert page.locator(".evidence mark").all_inner_texts() == ["Orsk Mill", "founded", "in 1911"]
    assert "line 2: no passage" in page.locator(".error").inner_text()
    assert (page.locator("img, script").count(), outside) == (0, [])


def test_without_gradio_the_demo_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("tag_and_correct.cli.demo.find_spec", lambda name: None)
    assert main(["demo"]) == 1 and "[demo]" in capsys.readouterr().err
