"""What a report and a comparison share: files, text, and a view in a notebook."""

import html
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from reportgen.api.keywords import PathLike
from reportgen.errors import SettingsError
from reportgen.render.writers.targets import check_targets


class Output(ABC):
    """Something that can be written in several formats."""

    @property
    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _written(self, targets: list[str]) -> dict[str, bytes]:
        """The content for each of these paths' endings."""

    def to_html(self) -> str:
        """The page, as `save` would write it."""
        return self._written(["page.html"])[".html"].decode()

    def to_markdown(self) -> str:
        """The review, for a pull request."""
        return self._written(["review.md"])[".md"].decode()

    def _repr_html_(self) -> str:
        # A frame gives each page its own scripts, styles and ids.
        title, page = html.escape(self._title), html.escape(self.to_html())
        return (
            f'<iframe title="{title}" srcdoc="{page}" sandbox="allow-scripts allow-downloads"'
            ' style="width:100%;height:900px;border:0"></iframe>'
        )


def targets_of(paths: Iterable[PathLike], inputs: Iterable[Path | None], subject: str) -> list[str]:
    """The paths, once they are known to suit a "report" or "changes" and to be no input."""
    if not (targets := [os.fspath(path) for path in paths]):
        raise SettingsError(f"Give a path to save to, such as {subject}.html.")
    check_targets(targets, inputs, subject)
    return targets
