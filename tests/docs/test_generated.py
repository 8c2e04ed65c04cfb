import pytest

from docs.generated import DOCS, SCHEMA, TABLES, schema_text, up_to_date


@pytest.mark.parametrize("page", TABLES)
def test_a_generated_table_matches_the_code(page):
    assert (DOCS / page).read_text(encoding="utf-8") == up_to_date(page), "run `make docs`"


def test_the_protocols_schema_matches_its_types():
    assert SCHEMA.read_text(encoding="utf-8") == schema_text(), "run `make docs`"
