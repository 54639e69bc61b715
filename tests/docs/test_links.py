"""Every link leads to a file and a heading, and the README lists every page."""

import re

import pytest

from tests.docs.pages import PAGES, prose


def _links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose(page)))
    return [((PAGES[page].parent / path).resolve() if path else PAGES[page], part) for path, part in targets]


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in _links(page):
        assert file.exists()
        assert not anchor or anchor in _anchors(file.stem)


def test_the_readme_lists_every_page():
    assert set(PAGES) - {file.stem for file, _ in _links("README")} == {"README"}
