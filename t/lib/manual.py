"""Reads the pages of the manual, and finds their examples and links."""

import re
from dataclasses import dataclass

from lib.lab import ROOT

PAGES = ["README.md", "CONTRIBUTING.md",
         *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|^(?:#[^\n]*)?\n((?:    [^\n]*\n)+)", re.M | re.S)


@dataclass
class Example:
    language: str
    text: str


def examples(page):
    """An indented block holds shell commands."""
    return [Example("sh", re.sub(r"(?m)^    ", "", indented)) if indented
            else Example(language, fenced)
            for language, fenced, indented in BLOCK.findall((ROOT / page).read_text())]


def prose(path):
    return BLOCK.sub(lambda block: block[0].split("\n")[0], path.read_text())


def anchors(path):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(path))}


def links(path):
    """Each as a file and an anchor, either of which may be empty."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(path)))


def table_rows(page, *headings):
    """The cells of the tables whose first columns have these headings."""
    tables = re.findall(rf"(?m)^\| {' [|] '.join(headings)} \|.*\n.*\n((?:\|.*\n)+)",
                        (ROOT / page).read_text())
    return [row.strip("| ").split(" | ") for table in tables for row in table.splitlines()]
