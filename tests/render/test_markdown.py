"""The Markdown fits a pull request's comment, and keeps the author's notes in shape."""

import numpy as np
import pytest
from helpers import sample
from markdown_it import MarkdownIt

import reportgen

NOTES = """# Sign-off
Approved by **Risk**, *with* ~~no~~ [conditions](https://example.com/a_(b)).

| Role | Done |
| --- | --- |
| Owner \\| lead | yes |

3. First
   - inner
4. Second

> Quoted

---

````python
```
x < 1
````
"""


def with_notes(tmp_path, text, **options):
    (tmp_path / "n.md").write_text(text, "utf-8")
    return reportgen.evaluate(**{"data": sample(0), "notes": tmp_path / "n.md"} | options)


def shape(markdown):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    flat = [each for token in tokens for each in token.children or [token]]
    return [(each.type, each.content, each.attrs.get("start")) for each in flat]


def test_notes_keep_their_shape(tmp_path):
    markdown = with_notes(tmp_path, NOTES).to_markdown()
    notes = markdown.partition("<summary>Notes</summary>")[2].partition("</details>")[0]
    assert shape(notes) == shape(NOTES) and "\n### Sign-off\n" in notes
    assert "(https://example.com/a_%28b%29)" in notes


def test_notes_bring_in_no_markup_of_their_own(tmp_path):
    text = "</details><script>x</script>\n\n![a](http://localhost/a.png) @team `<b>`\n\n```\nopen"
    markdown = with_notes(tmp_path, text).to_markdown()
    html = MarkdownIt().render(markdown)
    assert html.count("<details>") == html.count("</details>") and "@team" not in html
    assert not any(tag in html for tag in ("<script", "<img", "<b>"))


@pytest.mark.parametrize("notes", ["A line.\n\n" * 20_000, "```\n" + "語\n" * 90_000])
def test_it_fits_a_comment_whatever_the_report(tmp_path, notes):
    rng = np.random.default_rng(0)
    by = {f"c{k}": [f"{'語' * 150} {n}" for n in rng.integers(45, size=3000)] for k in range(6)}
    options = {"data": sample(0, rows=3000), "by": by, "require": "recall>=0.9 [by=*]"}
    markdown = with_notes(tmp_path, notes, **options).to_markdown()
    assert len(markdown.encode()) < 65_536 and "It is in the full report" in markdown
    html = MarkdownIt().render(markdown)
    assert html.count("<details>") == html.count("</details>") and "Made on" in html
