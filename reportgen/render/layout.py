"""The sections as HTML, for the screen or for paper."""

from dataclasses import dataclass
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen.document import Evaluation
from reportgen.findings.class_summary import class_summary
from reportgen.render import theme
from reportgen.render.environment import source
from reportgen.render.sections.registry import chosen_sections
from reportgen.render.stage import Pictures, Stage
from reportgen.render.text.methods import level_text
from reportgen.render.view import class_views, whole_views
from reportgen.tasks.task import task_of


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    body: Markup


def set_stage(evaluation: Evaluation, pictures: Pictures, paper: bool) -> Stage:
    wholes, lead_result = whole_views(evaluation), evaluation.lead
    lead = next(view for view in wholes if view.result is lead_result)
    scopes, shown = {"whole": wholes, "explorer": wholes}, {"whole": lead, "explorer": lead}
    if evaluation.multiclass:
        by_whole = [class_views(view) for view in wholes]
        scopes["explorer"] = [view for views in by_whole for view in views]
        if own := by_whole[[view is lead for view in wholes].index(True)]:
            shown["explorer"] = own[class_summary(evaluation).most_missed]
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
        "level": level_text(evaluation),
        "paper": stage.paper,
        "stage": stage,
        "pictures": stage.pictures,
    }


def render_sections(
    environment: jinja2.Environment, evaluation: Evaluation, variables: dict[str, Any]
) -> list[Section]:
    bodies = (
        (key, title, environment.get_template(f"sections/{key}.html.j2").render(variables).strip())
        for key, title in chosen_sections(evaluation).items()
    )
    return [Section(key, title, Markup(body)) for key, title, body in bodies if body]


def stylesheet(
    environment: jinja2.Environment, pictures: Pictures, accent: str | None, paper: bool
) -> str:
    """Call this last, when templates have asked for all their lengths."""
    colours = theme.COLOURS | {"accent": (accent, accent) if accent else theme.ACCENT}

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
    fonts = f".chart text{{font-family:{theme.SHOWN_FONTS}}}"
    dark = (
        "" if paper else f"@media screen and (prefers-color-scheme:dark){{{variables(1)}{swaps}}}"
    )
    sheets = ("base", "paper", "custom") if paper else ("base", "screen", "explorer", "custom")
    return "\n".join(
        [
            variables(0),
            dark,
            fonts,
            lengths,
            *(source(environment, f"styles/{name}.css") for name in sheets),
        ]
    )
