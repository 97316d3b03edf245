"""Users' text stays text."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftproof.report.latex import escape
from shiftproof.report.style import canvas, plain, save
from shiftproof.tables import read_tidy, write_table


@settings(max_examples=40)
@given(st.text("=+-@'a ,\"", min_size=1).filter(str.strip))
def test_a_table_gives_text_back_and_a_spreadsheet_never_runs_it(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "text.csv"
    write_table(file, [{"name": text}])
    assert read_tidy(file)["name"][0] == text
    (cell,) = list(csv.reader(file.read_text().splitlines()))[1]
    assert cell[0] not in "=+-@"


@pytest.mark.parametrize(("text", "latex"), [("a---b", "a-{}-{}-b"), ("50%_a&b", r"50\%\_a\&b")])
def test_latex_prints_text_as_typed(text, latex):
    assert escape(text) == latex


def test_a_figure_does_not_read_a_name_as_mathematics(tmp_path, pdf_text):
    figure = canvas(1)
    figure.suptitle(plain("$50%_a&b$"))
    save(figure, tmp_path / "figure.pdf")
    assert "$50%_a&b$" in pdf_text(tmp_path / "figure.pdf")
