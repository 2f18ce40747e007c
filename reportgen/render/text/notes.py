"""The author's notes, which are Markdown. Raw HTML is off, and so are pictures, which would be
fetched."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from reportgen.text.escaping import markdown_text, without_controls

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

MARKS = {"strong": "**", "em": "*", "s": "~~"}


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    return parser.enable(["table", "strikethrough"]).disable("image")


def _depth(tag: str) -> int:
    """A heading's level under the report's own headings."""
    return min(int(tag[1]) + 2, 6)


def as_html(source: str) -> Markup:
    parser = _parser()
    tokens = parser.parse(without_controls(source))
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{_depth(token.tag)}"
        token.attrs.pop("style", None)
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def as_markdown(source: str) -> Markup:
    """Written anew from its syntax tree, so that the shape stays and all else is plain text."""
    from markdown_it.tree import SyntaxTreeNode

    return Markup(_blocks(SyntaxTreeNode(_parser().parse(without_controls(source)))))


def _blocks(parent: "SyntaxTreeNode") -> str:
    return "\n\n".join(map(_block, parent.children))


def _block(node: "SyntaxTreeNode") -> str:
    match node.type:
        case "heading":
            return f"{'#' * _depth(node.tag)} {_inline(node)}"
        case "blockquote":
            return _indented(_blocks(node), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return "\n".join(_items(node))
        case "fence" | "code_block":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.content))])
            return f"{fence}\n{node.content.rstrip()}\n{fence}"
        case "table":
            head, *body = (
                [_inline(cell) for cell in row.children]
                for part in node.children
                for row in part.children
            )
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
        case "hr":
            return "***"
    return _inline(node)


def _items(node: "SyntaxTreeNode") -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        mark = "- " if node.type == "bullet_list" else f"{number}. "
        yield _indented(_blocks(item), mark, " " * len(mark))


def _indented(text: str, first: str, others: str) -> str:
    return first + text.replace("\n", "\n" + others)


def _inline(node: "SyntaxTreeNode") -> str:
    inner = "".join(_inline(child) for child in node.children)
    match node.type:
        case "text" | "code_inline":
            # Before a link, ! would make a picture of it.
            return re.sub("!$", r"\\!", markdown_text(node.content))
        case "softbreak" | "hardbreak":
            return " "
        case "link":
            return f"[{inner}]({quote(str(node.attrs['href']), safe=':/?#@!$&*+,;=%')})"
    return MARKS.get(node.type, "") + inner + MARKS.get(node.type, "")
