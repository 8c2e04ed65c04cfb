import re

import pytest

from docs.generated import DOCS, SCHEMA, TABLES, schema_text, up_to_date

NUMBER = r"\d(?:[\d,.]*\d)?(?:%|×| s\b)?"


@pytest.mark.parametrize("page", TABLES)
def test_a_generated_table_matches_the_code(page):
    assert (DOCS / page).read_text(encoding="utf-8") == up_to_date(page), "run `make docs`"


def test_the_protocols_schema_matches_its_types():
    assert SCHEMA.read_text(encoding="utf-8") == schema_text(), "run `make docs`"


def test_the_readmes_other_figures_stand_on_the_pages_that_they_link():
    section = (DOCS.parent / "README.md").read_text(encoding="utf-8").split("## Figures")[1]
    claims = re.findall(r"^- \[.+?\]\(docs/([\w.-]+).*?\): (.+)", section.split("##")[0], re.M)
    assert claims
    for page, claim in claims:
        found = set(re.findall(NUMBER, (DOCS / page).read_text(encoding="utf-8")))
        assert set(re.findall(NUMBER, claim)) <= found, page
