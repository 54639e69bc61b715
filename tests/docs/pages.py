"""The manual's pages, and the code in them."""

import re

from tests.processes import ROOT

PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def samples(name, *languages):
    """Each is padded so that its lines have their numbers on the page."""
    text = PAGES[name].read_text(encoding="utf-8")
    fences = (fence for fence in _FENCE.finditer(text) if fence[1] in languages)
    return ["\n" * text.count("\n", 0, fence.start(2)) + fence[2] for fence in fences]


def prose(name):
    return _FENCE.sub("", PAGES[name].read_text(encoding="utf-8"))
