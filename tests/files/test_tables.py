import gzip

import pandas as pd
import pytest

from beamcore import read_table

CLEAN = "id,a,b c,d\ns1,0.5,1e-05,3\ns2,0,2.25,-4\n007,1,0,0\n"
EXPECTED = pd.DataFrame(
    [[0.5, 1e-5, 3], [0, 2.25, -4], [1, 0, 0]], ["s1", "s2", "007"], ["a", "b c", "d"], dtype=float
)
SAVINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("2.25", '"2,25"'),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Study 4; exported on Monday\n\n" + CLEAN,
    "padded title": "Study 4,,,\n,,,\n" + CLEAN,
    "comments": "# made by a tool\n#" + CLEAN,
    "spaces": CLEAN.replace(",", " , "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "trailing commas in rows": CLEAN.replace("3\n", "3,\n").replace("4\n", "4,,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "r": '"a" "b c" "d"\n"s1" 0.5 1e-05 3\n"s2" 0 2.25 -4\n"007" 1 0 0\n',
}


@pytest.mark.parametrize("text", SAVINGS.values(), ids=SAVINGS)
def test_usual_savings_give_one_table(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), EXPECTED)


def test_gzipped_with_features_in_rows(tmp_path):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    table = read_table(tmp_path / "table.csv.gz", features_in_rows=True)
    pd.testing.assert_frame_equal(table, EXPECTED.T)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.25", "NA", ":3: 'NA' in column 'b c' is not a plain number"),
        ("2.25", "NaN", ":3: 'NaN' in column 'b c'"),
        ("2.25", "1_0", ":3: '1_0'"),
        ("2.25", "", ":3: column 'b c' is empty"),
        ("2.25", '"2,25"', ":3: .* another decimal mark than '0.5' on line 2"),
        ("2.25,", "", ":3: this row has 3 cells"),
        ("2.25", "2,25", ":3: this row has 5 cells"),
        ("s2", "s1", ":3: the row name 's1' is repeated"),
        ("b c", "a", ":1: the column name 'a' is repeated"),
        (CLEAN, 'id,a\ns1,"1,234"\ns2,5\n', ":2: .* decimals or thousands"),
        (CLEAN, "", "no table found"),
        (CLEAN, "s1" + ",0.1,0.3" * 5 + "\ns2" + ",0.2" * 10, ":1: this looks like data"),
    ],
)
def test_faults_are_refused_with_their_place(tmp_path, old, new, message):
    (tmp_path / "table.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "table.csv")


@pytest.mark.parametrize("as_row", [True, False])
def test_a_spreadsheet_total_is_left_out(tmp_path, as_row):
    table = (
        EXPECTED.T.assign(Total=EXPECTED.sum()).T
        if as_row
        else EXPECTED.assign(Sum=EXPECTED.sum(axis=1))
    )
    table.to_csv(tmp_path / "table.csv")
    with pytest.warns(UserWarning, match="is the sum of the others"):
        pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), EXPECTED)


def test_stacked_ranks_are_pointed_out(tmp_path):
    (tmp_path / "table.tsv").write_text("id\ts1\nk__A\t100\nk__A|p__B\t100\n")
    with pytest.warns(UserWarning, match="several taxonomic ranks"):
        read_table(tmp_path / "table.tsv", features_in_rows=True)


def test_other_encodings_are_refused_by_name(tmp_path):
    (tmp_path / "table.csv").write_text(CLEAN, encoding="utf-16")
    with pytest.raises(ValueError, match="UTF-8"):
        read_table(tmp_path / "table.csv")
