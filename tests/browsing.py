"""Driving the page and reading it, and what Python would have written in its place."""

import re
from unittest import mock

import msgspec
import pytest
from markupsafe import Markup

from reportgen.metrics.catalogue import AT_THRESHOLD
from reportgen.render import layout
from reportgen.render.environment import templates
from reportgen.render.page import readings
from reportgen.render.page.pictures import Pictures
from reportgen.render.page.stage import Stage
from reportgen.render.sections.trimming import trimmed
from reportgen.render.view import class_views, part_names
from reportgen.text import formats

PAYOFF = {"tp": 9, "fp": -2, "fn": -1, "tn": 0}
WIDTH, HEIGHT = 306, 210  # of a chart's plot, in its own pixels
# In Firefox, Playwright can't emulate paper or a finger, and reports no download.
only_chromium = pytest.mark.parametrize("browser_name", ["chromium"])


def without_charts():
    """Drawing the charts, and starting Vega, is most of what a page costs."""
    return mock.patch.object(Stage, "chart", return_value=Markup())


def enter(page, selector, value):
    """As typing does, also in a box that is folded away."""
    page.eval_on_selector(
        selector,
        "(box, value) => { box.value = value; box.dispatchEvent(new Event('change')) }",
        str(value),
    )


def type_in(page, selector, text):
    """With the mouse and the keys."""
    page.click(selector)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def pick(page, **choices):
    for what, name in choices.items():
        page.locator(f"[data-pick={what}]").first.select_option(label=name)


def aim(page, goal, value=None):
    page.select_option("#goal", goal)
    if value is not None:
        enter(page, "#goal-value", value)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def threshold(page):
    return float(page.input_value("#threshold"))


def texts(page, attribute, within=""):
    """By the attribute's value. Unless it is `within` some part, of the chosen model."""
    chosen = f"[data-{attribute}]:not([data-of]:not([data-of=amounts]) *)"
    pairs = page.eval_on_selector_all(
        f"{within} [data-{attribute}]" if within else chosen,
        f"all => all.map(e => [e.getAttribute('data-{attribute}'), e.textContent])",
    )
    assert len(set(map(tuple, pairs))) == len(dict(pairs)), "two cells of one figure disagree"
    return dict(pairs)


def assert_shows(page, expected):
    """The four counts and every metric are those of `Report.at`."""
    assert texts(page, "count") == {
        cell: formats.count(expected[cell]) for cell in ("tp", "fp", "fn", "tn")
    }
    shown = texts(page, "metric")
    for metric in AT_THRESHOLD:
        assert shown[metric.key] == formats.show(expected[metric.key], metric.style), metric.key


def marker(page, chart):
    """Where the black dot is, in the plot's own pixels."""
    place = page.get_attribute(
        f'[data-chart="{chart}"] path[fill="#1b2430"][stroke="#ffffff"]', "transform"
    )
    return [float(number) for number in re.findall(r"-?[\d.]+", place)]


def written(document, model=None, source=None, one_class=None):
    """The sections that Python writes where this view leads the report, less the still ones."""
    document = msgspec.structs.replace(
        trimmed(document, paper=False),
        lead_model=model or document.lead_model,
        primary=source or document.primary,
    )
    stage = layout.set_stage(document, Pictures(None), paper=False)
    if one_class:
        view = class_views(stage.shown["whole"])[part_names(document).index(one_class)]
        stage.shown["explorer"], stage.reading = view, readings.now(view)
    variables = layout.context(document, stage)
    for still in ("summary", "about"):
        variables["chosen"].pop(still, None)
    stage.scopes = {scope: [view] for scope, view in stage.shown.items()}
    with without_charts(), templates(None) as environment:
        sections = layout.render_sections(environment, variables)
    return "".join(f'<section id="{s.key}-section">{body}</section>' for s, body in sections)


# Each section's rows and sentences, folded or not, with the classes that colour them and the
# places of their whiskers. Of the page itself or, given HTML, of that.
LINES = r"""html => {
  const root = html ? new DOMParser().parseFromString(html, "text/html") : document;
  const absent = "[data-when][hidden], tr[hidden], [data-unscripted], .moved, .unmoved";
  const percent = (part, side) =>
    html ? part.className.match(side + "-(\\d+)")[1] / 4 : parseFloat(part.style[side]);
  const text = node => {
    if (node.nodeType !== 1) return node.textContent;
    if (node.matches(absent)) return "";
    const inner = [...node.childNodes].map(text).join("");
    if (node.matches("tr, .verdict")) return `${[...node.classList].sort()}: ${inner}`;
    return node.matches("td, th") ? `${inner} | ` : inner;
  };
  const line = element => [
    `${element.dataset.segment ?? ""} ${text(element)}`.replace(/\s+/g, " ").trim(),
    [...element.querySelectorAll(".whisker i:not([hidden])")].flatMap(part =>
      [percent(part, "left"), ...(part.matches(".range") ? [percent(part, "width")] : [])]),
  ];
  return Object.fromEntries([...root.querySelectorAll("section")].map(section => [
    section.id.replace("-section", ""),
    [...section.querySelectorAll("tr, p, h3")].filter(e => !e.closest(absent)).map(line),
  ]));
}"""
NUMBER = r"([-+]?\d[\d,]*\.?\d*)%?"
SPAN = re.compile(f"{NUMBER} to {NUMBER}")


def assert_reads_as(page, html, sections=None, slack=0.0):
    """With `slack`, an interval's end may be off by a last digit and this share of its width."""
    shown, due = page.evaluate(LINES, None), page.evaluate(LINES, html)
    for section in sections or due:
        ours, theirs = ([text for text, _ in side[section]] for side in (shown, due))
        if slack:
            assert [SPAN.sub("…", t) for t in ours] == [SPAN.sub("…", t) for t in theirs], section
            for line, other in zip(ours, theirs, strict=True):
                for one, wanted in zip(SPAN.findall(line), SPAN.findall(other), strict=True):
                    digit = 10.0 ** -min(len(end.partition(".")[2]) for end in wanted)
                    within = 1.01 * digit + slack * (number(wanted[1]) - number(wanted[0]))
                    ends = pytest.approx(list(map(number, wanted)), abs=within)
                    assert list(map(number, one)) == ends, (line, other)
        else:
            assert ours == theirs, section
        for (text, places), (_, wanted) in zip(shown[section], due[section], strict=True):
            assert places == pytest.approx(wanted, abs=0.13 + 100 * slack), text


def number(text):
    return float(text.replace(",", ""))


def settle(page):
    """Two frames, by which time a scroll has been reported and drawn."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def centred(page, selector):
    """Scrolls an element to the middle of the window, and gives its box."""
    page.eval_on_selector(selector, "e => e.scrollIntoView({block: 'center'})")
    settle(page)
    return page.locator(selector).first.bounding_box()


def wait_for_fragment(page, fragment):
    """The address is written with a delay."""
    page.evaluate(
        """wanted => new Promise(done => {
          setInterval(() => location.hash === wanted && done(), 20);
          setTimeout(done, 5000);
        })""",
        fragment,
    )
    assert page.evaluate("location.hash") == fragment
