"""axe-core's audit of each kind of page, with every fold open."""

from pathlib import Path

import pytest
from browsing import aim, only_chromium, settle, unfold
from helpers import EXAMPLES, ROOT, sample

import reportgen

pytestmark = [pytest.mark.axe, only_chromium]
AUDIT = """async () => {
  const { violations, passes } = await axe.run({ resultTypes: ["violations"] });
  if (!passes.some(({ id }) => id === "color-contrast")) return ["no text was checked"];
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


def assert_passes(page):
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8") + ";0")
    unfold(page)
    found = {}
    for scheme in ("light", "dark"):
        for width in (1366, 390):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 768})
            settle(page)
            found |= dict.fromkeys(page.evaluate(AUDIT), (scheme, width))
    assert found == {}


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.toml")))
def test_an_example(visit, example, name):
    page = visit(example(name))
    aim(page, "limit:recall")
    assert_passes(page)


@pytest.fixture
def releases(cli):
    """Two saved reports, of which the second fails its gate."""
    for name, strength in (("old", 1.5), ("new", 0.8)):
        rows = sample(0, rows=2000, strength=strength)
        options = {"by": "region", "require": "roc_auc>=0.8", "release": name}
        reportgen.evaluate(data=rows, **options).save(f"{name}.json")


def test_a_failed_gate(visit, releases):
    assert_passes(visit(reportgen.load("new.json"), "#threshold=0.3", charts=False))


def test_a_comparison_of_releases(visit, cli, releases):
    assert cli("compare old.json new.json -o changes.html").code == 0
    assert_passes(visit(Path("changes.html").resolve()))


def test_an_archives_index(visit, cli, releases, pango):
    for name in ("old", "new"):
        assert cli(f"archive {name}.json --to kept").code == 0
    assert_passes(visit(Path("kept/index.html").resolve()))
