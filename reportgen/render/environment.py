"""The Jinja environment: ours, under any templates that the user lays over them."""

import contextlib
import functools
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from reportgen.errors import ReportgenError, SettingsError, option
from reportgen.findings.class_summary import class_summary
from reportgen.findings.gate import gate_text
from reportgen.findings.groups import slices
from reportgen.findings.notices import TOP
from reportgen.findings.words import isolated, named, plural, segment_name
from reportgen.metrics import catalogue
from reportgen.render import theme
from reportgen.render.assets import built, folder
from reportgen.render.page import readings
from reportgen.render.page.stage import typeset
from reportgen.render.sections import (
    change_rows,
    class_rows,
    comparison_rows,
    example_rows,
    fold_rows,
    label_rows,
    reference_rows,
    threshold_rows,
    whiskers,
)
from reportgen.render.sections.registry import Body
from reportgen.render.text import (
    fold_sentences,
    label_sentences,
    methods,
    notes,
    section_sentences,
    sentences,
    threshold_sentences,
)
from reportgen.render.view import part_names
from reportgen.text import formats
from reportgen.text.escaping import markdown_text, without_controls


def _as_html(value: Any) -> Any:
    return without_controls(value) if type(value) is str else value


def _as_markdown(value: Any) -> Any:
    return markdown_text(value) if type(value) is str else value


class _ShippedBytecode(jinja2.FileSystemBytecodeCache):
    """Templates as the build hook compiled them. Jinja ignores any that no longer fit."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return name.replace("/", "-")

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        """An installed package is not written to."""


def precompile(sources: Path, target: Path) -> None:
    """For the build hook: compiling the templates would take a third of a small report's time."""
    cache = _ShippedBytecode(str(target))
    for path in sources.rglob("*.j2"):
        name, text = path.relative_to(sources).as_posix(), path.read_text("utf-8")
        environment = _bare(markdown=name.endswith(".md.j2"))
        bucket = cache.get_bucket(environment, name, None, text)
        bucket.code = environment.compile(text, name, name)
        jinja2.FileSystemBytecodeCache.dump_bytecode(cache, bucket)


@functools.cache
def _ours(markdown: bool) -> jinja2.Environment:
    environment = _bare(markdown)
    environment.loader = jinja2.FileSystemLoader(folder("templates"))
    environment.bytecode_cache = _ShippedBytecode(str(built()))
    return environment


def _bare(markdown: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        autoescape=not markdown,
        finalize=_as_markdown if markdown else _as_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=markdown,
    )
    environment.filters |= {
        **{style: functools.partial(formats.show, style=style) for style in formats.STYLES},
        "show": formats.show,
        "name": isolated,
        "segment_name": segment_name,
        "exact_percent": formats.exact_percent,
        "metric_name": lambda key: catalogue.METRICS[key].name,
        "typeset": typeset,
        "notes": notes.as_html,
        "notes_as_markdown": notes.as_markdown,
    }
    environment.globals |= {
        "catalogue": catalogue,
        "class_summary": class_summary,
        "METRICS": catalogue.METRICS,
        "formats": formats,
        "say": sentences,
        "tell": section_sentences,
        "safe_threshold": threshold_sentences.safe_threshold,
        "fold_sentences": fold_sentences,
        "methods": methods,
        "Body": Body,
        "readings": readings,
        "change_rows": change_rows,
        "class_rows": class_rows,
        "comparison_rows": comparison_rows,
        "threshold_rows": threshold_rows,
        "whiskers": whiskers,
        "reference_rows": reference_rows,
        "example_rows": example_rows,
        "fold_rows": fold_rows,
        "label_rows": label_rows,
        "label_sentences": label_sentences,
        "part_names": part_names,
        "slices": slices,
        "theme": theme,
        "gate_text": gate_text,
        "TOP_NOTICES": TOP,
        "plural": plural,
        "named": named,
    }
    return environment


@contextlib.contextmanager
def templates(overrides: Path | None, markdown: bool = False) -> Iterator[jinja2.Environment]:
    ours = _ours(markdown)
    if overrides is None:
        yield ours
        return
    if not overrides.is_dir():
        raise SettingsError(f"{option('templates')}: {overrides} is not a folder.")
    assert ours.loader
    # An override can extend the template that it replaces as "default/NAME".
    loaders = [
        jinja2.FileSystemLoader(overrides),
        ours.loader,
        jinja2.PrefixLoader({"default": ours.loader}),
    ]
    try:
        yield ours.overlay(loader=jinja2.ChoiceLoader(loaders), cache_size=400)
    except ReportgenError:
        raise
    except Exception as error:
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(".j2")
        ]
        theirs = [frame for frame in frames if Path(frame.filename).is_relative_to(overrides)]
        is_of_loading = isinstance(error, jinja2.TemplateError | UnicodeError)
        # A fault in one of our own templates stays ours.
        if not (is_of_loading or (theirs and theirs[-1] is frames[-1])):
            raise
        place = f"{theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else overrides
        problem = f"there is no {error}" if type(error) is KeyError else error
        raise SettingsError(f"{place}: this template fails: {problem}") from None


def source(environment: jinja2.Environment, name: str) -> str:
    """A stylesheet or script as it is written, since neither is a template."""
    assert environment.loader
    return environment.loader.get_source(environment, name)[0]
