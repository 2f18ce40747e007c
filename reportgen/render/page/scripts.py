"""The page's modules as one plain script, since a page that is one file has nothing to import."""

import posixpath
import re
from collections.abc import Callable, Iterable

from reportgen.metrics.formula import NAME

IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";\n', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async )?(?:const|function|class) (\w+))", re.MULTILINE)
CALL = re.compile(r"\b(?=(?:sqrt|max)\()")
# Comments on lines of their own, which are a fifth of the scripts.
COMMENT = re.compile(r"^ *(?://.*|/\*\*(?:(?!\*/)[\s\S])*\*/)\n", re.MULTILINE)


def linked(read: Callable[[str], str], formulas: Iterable[str], features: Iterable[str]) -> str:
    """Each module runs in a function of its own, after those that it imports.

    A feature's module adds itself to the others' tables before the page starts.
    """
    modules: dict[str, str] = {}

    def add(path: str) -> str:
        def imported(line: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), line[2]))
            return f"const {line[1]} = {add(other)};\n"

        name = f'modules["{path}"]'
        if path not in modules:
            text = _formulas(formulas) if path == "page/formulas.js" else read(path)
            body = EXPORT.sub("", IMPORT.sub(imported, COMMENT.sub("", text)))
            exported = ", ".join(EXPORT.findall(text))
            modules[path] = f"{name} = await (async () => {{\n{body}return {{{exported}}};\n}})();"
        return name

    for path in (*(f"page/features/{name}.js" for name in features), "page/main.js"):
        add(path)
    return "\n\n".join(["const modules = {};", *modules.values()])


def _formulas(formulas: Iterable[str]) -> str:
    """The catalogue's and the templates' formulas. None comes from a saved report."""
    functions = (
        f"({{{', '.join(sorted(set(NAME.findall(text))))}}}) => {CALL.sub('Math.', text)}"
        for text in formulas
    )
    return "export const FORMULAS = [\n" + ",\n".join(functions) + "\n];\n"
