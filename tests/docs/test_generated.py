import pytest

from docs.generated import DOCS, TABLES, up_to_date


@pytest.mark.parametrize("page", TABLES)
def test_a_generated_table_matches_the_code(page):
    assert (DOCS / page).read_text(encoding="utf-8") == up_to_date(page), "run `make docs`"
