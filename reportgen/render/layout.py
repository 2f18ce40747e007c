"""The sections as HTML, for the screen or for paper."""

from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from reportgen.document import Evaluation
from reportgen.findings.class_summary import class_summary
from reportgen.render import theme
from reportgen.render.environment import source
from reportgen.render.page.pictures import Pictures
from reportgen.render.page.stage import Stage
from reportgen.render.sections.label_rows import in_order
from reportgen.render.sections.registry import Section, chosen_sections
from reportgen.render.text.methods import level_text
from reportgen.render.view import class_views, whole_views
from reportgen.tasks.task import task_of
from reportgen.text.escaping import without_controls


class Written(NamedTuple):
    """A section with its HTML."""

    section: Section
    body: Markup


def set_stage(evaluation: Evaluation, pictures: Pictures, paper: bool) -> Stage:
    """With every view that the pickers reach, and the summary's on display."""
    wholes, lead_result = whole_views(evaluation), evaluation.lead
    lead = next(view for view in wholes if view.result is lead_result)
    scopes = {
        "whole": wholes,
        "explorer": wholes,
        "model": [view for view in wholes if view.result.split == lead_result.split],
        "source": [view for view in wholes if view.result.model == lead_result.model],
    }
    shown = dict.fromkeys(scopes, lead)
    if not lead_result.counts:
        by_whole = [class_views(view) for view in wholes]
        scopes["explorer"] = [view for views in by_whole for view in views]
        if own := by_whole[[view is lead for view in wholes].index(True)]:
            is_of_labels = bool(evaluation.labels)
            first = in_order(lead)[0] if is_of_labels else class_summary(evaluation).most_missed
            shown["explorer"] = own[first]
    return Stage(pictures, scopes, shown, paper)


def context(evaluation: Evaluation, stage: Stage) -> dict[str, Any]:
    """What every template of a report can use. docs/customising.md lists it."""
    return {
        "report": evaluation,
        "task": task_of(evaluation),
        "title": evaluation.title,
        "presentation": evaluation.presentation,
        "lead": stage.shown["whole"],
        "explored": stage.shown["explorer"] if stage.scopes["explorer"] else None,
        "views": stage.scopes["whole"],
        "has_band": "review" in stage.features,
        "level": level_text(evaluation),
        "paper": stage.paper,
        "chosen": {each.key: each for each in chosen_sections(evaluation, stage.paper)},
        "stage": stage,
        "pictures": stage.pictures,
    }


def render_sections(environment: jinja2.Environment, variables: dict[str, Any]) -> list[Written]:
    """The chosen sections, without those that render as nothing."""
    bodies = (
        (section, environment.get_template(f"sections/{key}.html.j2").render(variables).strip())
        for key, section in variables["chosen"].items()
    )
    return [Written(section, Markup(without_controls(body))) for section, body in bodies if body]


def stylesheet(
    environment: jinja2.Environment, pictures: Pictures, accent: str | None, paper: bool
) -> str:
    """Call this last, when templates have asked for all their lengths."""
    colours = theme.COLOURS | theme.shades() | {"accent": theme.accents(accent)}

    def variables(mode: int) -> str:
        return ":root{" + "".join(f"--{name}:{pair[mode]};" for name, pair in colours.items()) + "}"

    swaps = "".join(
        f'[{paint}="{light}"]{{{paint}:{dark}}}'
        for light, dark in (*theme.COLOURS.values(), *theme.MODELS)
        for paint in ("fill", "stroke")
    )
    lengths = "".join(
        f".{kind}-{steps}{{{kind}:{steps / 4}%}}" for kind, steps in sorted(pictures.lengths)
    )
    shades = "".join(
        f".matrix td.{name.replace('-', '.shade-')}{{background:var(--{name})}}"
        for name in theme.shades()
    )
    fonts = f".chart text{{font-family:{theme.SHOWN_FONTS}}}"
    dark = (
        "" if paper else f"@media screen and (prefers-color-scheme:dark){{{variables(1)}{swaps}}}"
    )
    medium = ("paper",) if paper else ("screen", "explorer")
    sheets = ("base", *medium, *pictures.features, "custom")
    return "\n".join(
        [
            variables(0),
            dark,
            fonts,
            lengths,
            shades,
            *(source(environment, f"styles/{name}.css") for name in sheets),
        ]
    )
