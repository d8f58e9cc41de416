import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder import tables
from gazefinder.errors import InputError
from gazefinder.tables import format_rows, parse_table, read_table


def read(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        (row.text("name"), row.number("left_edge")) for row in read_table(tmp_path / "t.csv", ("name", "left_edge"))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "name,left_edge\na,0.5\nb,\n",
        "\ufeffname,left_edge\r\na,0.5\r\nb,NA",
        "name,left_edge\ra,5e-1\rb\r",
        "sep=;\nname;left_edge\na;0,5\nb;\n",
        "name\tleft_edge\na\t0,5\nb\tNaN\n",
        '"Name", "Left Edge",,\n a , "0.5",,\n\n,,,\nb,,,\n',
        "My study, wave 2\n\nLEFT-EDGE,note,NAME\n.5,x,a\nLEFT-EDGE,note,NAME\n,y,b\n",
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == [("a", 0.5), ("b", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "is empty"),
        ("name,right\n", "no column 'left_edge'"),
        ("name,left_edge,name\n", "two columns have the same name"),
        ("name,left_edge\na,0,5\n", "line 2: 3 cells"),
        ('name,left_edge\na,"1,234"\n', "could mean two numbers"),
        ("name;left_edge\na;1.234\nb;0,5\n", "'1.234' could mean two numbers"),
        ("name,left_edge\na,inf\n", "too large"),
        ('name,left_edge\n"a,1\nb,2\n', "broken quotes"),
        ("name,left_edge\né,1\n".encode("cp1252"), "save it as CSV UTF-8"),
        ("name,left_edge\n".encode("utf-16"), "save it as CSV UTF-8"),
        pytest.param("x" * 200_000, "longer than", id="long line"),
    ],
)
def test_an_unclear_table_is_refused_by_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("rows", ["a,not a number\n" * 3, "a,1\r" * 3])
def test_too_many_lines_are_refused(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(tables, "MAX_LINES", 3)
    with pytest.raises(InputError, match="more than 3 lines"):
        read(tmp_path, "name,left_edge\n" + rows)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1), st.sampled_from(tables.SEPARATORS))
def test_numbers_survive_writing_and_reading(numbers, separator):
    text = format_rows([("name", "value"), *(("a", number) for number in numbers)], separator)
    rows = parse_table(io.StringIO(text, newline=""), Path("t.csv"), ("name", "value"))
    assert [row.number("value") for row in rows] == pytest.approx(numbers, abs=1e-6)


@given(st.text("=+-@ \t\r\n,\"'a1("))
def test_text_stays_one_cell_and_never_a_formula(text):
    ((cell, after),) = csv.reader(io.StringIO(format_rows([(text, -1)]), newline=""))
    assert cell in (text, f"'{text}") and after == "-1"
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
