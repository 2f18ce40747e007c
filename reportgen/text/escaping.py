"""Keeping users' text as text, where a library's own escaping does not reach."""

import re

UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]"
)
ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def without_controls(text: str) -> str:
    return UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def printable(text: str) -> str:
    """On one line, with no character that a terminal or XML would act on."""
    return re.sub("[\t\r\n\u2028\u2029]+", " ", without_controls(text))


def markdown_text(text: str) -> str:
    """Text that can't become markup, a link, a mention or the end of a table's cell."""
    text = re.sub(
        r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#=]|^[-+](?= )|(?<=^\d)[.)](?= )",
        r"\\\g<0>",
        printable(text),
    )
    text = re.sub("[<>&]", lambda found: ENTITIES[found[0]], text)
    # Code hosts link these even when escaped, but not across an invisible word joiner.
    return re.sub(
        r"(?i)@|[#!%](?=\w)|:(?=[/a-z])|www(?=\.)|gh(?=-\d)", "\\g<0>\N{WORD JOINER}", text
    )
