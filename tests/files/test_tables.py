import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from beamcore import read_table

CLEAN = "id,a,b c,d\ns1,0.5,1e-05,3\ns2,0,2.25,-4\n007,1,0,0\n"
EXPECTED = pd.DataFrame(
    [[0.5, 1e-5, 3], [0, 2.25, -4], [1, 0, 0]], ["s1", "s2", "007"], ["a", "b c", "d"], dtype=float
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, **options):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return read_table(tmp_path / "table.csv", **options)

    return write_and_read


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
    "old mac": CLEAN.replace("\n", "\r"),
    "title with cells": "Study,4,by,lab\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "a comment among the rows": CLEAN.replace("s2", "# redone, twice, a, b, c\ns2"),
    "row numbers first": ",sample,a,b c,d\n0,s1,0.5,1e-05,3\n1,s2,0,2.25,-4\n2,007,1,0,0\n",
    "a text column": 'id,a,b c,d,note\ns1,0.5,1e-05,3,"two\nlines"\ns2,0,2.25,-4,\n007,1,0,0,x\n',
    "spaces": CLEAN.replace(",", " , "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "trailing commas in rows": CLEAN.replace("3\n", "3,\n").replace("4\n", "4,,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "r": '"a" "b c" "d"\n"s1" 0.5 1e-05 3\n"s2" 0 2.25 -4\n"007" 1 0 0\n',
}


@pytest.mark.parametrize("text", SAVINGS.values(), ids=SAVINGS)
def test_usual_savings_give_one_table(read, text):
    pd.testing.assert_frame_equal(read(text), EXPECTED)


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
        ("2.25", '"2,25"', ":3: '2,25' .* another decimal mark"),
        ("2.25,", "", ":3: this row has 3 cells"),
        ("2.25", "2,25", ":3: this row has 5 cells"),
        ("s2", "s1", ":3: the id 's1' is repeated from .*:2"),
        ("b c", "a", ":1: the column name 'a' is repeated"),
        (CLEAN, 'id,a\ns1,"1,234"\ns2,5\n', ":2: .* decimals or thousands"),
        (CLEAN, "", "no table found"),
        (CLEAN, "s1" + ",0.1,0.3" * 5 + "\ns2" + ",0.2" * 10, ":1: this looks like data"),
    ],
)
def test_faults_are_refused_with_their_place(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("x,1,2,3,4", "this row has 5 cells"),
        ("x,1,2", "this row has 3 cells"),
        ("x,1,n.d.,3", "'n.d.' in column 'b c'"),
        ("x,1,1e999,3", "'(inf|1e999)' in column 'b c'"),
    ],
)
def test_faults_far_below_the_header_are_found_too(read, last, message):
    rows = "".join(f"r{number},1,2.5,3\n\n" for number in range(3000))
    with pytest.raises(ValueError, match=f":6005: {message}"):
        read(f"{CLEAN}{rows}{last}\n", features_in_rows=False)


def test_decimal_commas_that_start_late_are_read(read):
    rows = "".join(f"s{number}\t0\t1\n" for number in range(500))
    assert read(f"id\ta\tb\n{rows}last\t0,25\t1\n")["a"].sum() == 0.25


def test_points_among_semicolons_may_be_thousands(read):
    with pytest.raises(ValueError, match="decimals or thousands"):
        read("id;a;b\ns1;1.234;12\ns2;0;7\n")


def test_dashes_for_zeros_do_not_turn_a_feature_into_metadata(read):
    with pytest.raises(ValueError, match=":2: '-' in column 'a'"):
        read("id,a,b\ns1,-,1\ns2,-,2\ns3,5,3\n")


@pytest.mark.parametrize("as_row", [True, False])
def test_a_spreadsheet_total_is_left_out(read, as_row):
    table = (
        EXPECTED.T.assign(Total=EXPECTED.sum()).T
        if as_row
        else EXPECTED.assign(Sum=EXPECTED.sum(axis=1))
    )
    found = read(table.to_csv(), features_in_rows=False)
    pd.testing.assert_frame_equal(found, EXPECTED)
    assert "is the sum of the others" in found.attrs["notes"][0]


def test_a_total_that_takes_in_the_wavelengths_is_left_out(read):
    text = "id,protein,1100,1102\ns1,9,0.5,0.25\ns2,11,0.75,0.5\n"
    found = read(text + "Total,20,1101.25,1102.75\n", features_in_rows=False)
    pd.testing.assert_frame_equal(found, read(text, features_in_rows=False))


def test_a_table_that_shows_no_orientation_asks_for_it(read):
    with pytest.raises(ValueError, match="features_in_rows=True or False"):
        read(",red,green\nleft,3,5\nright,4,9\n")


@pytest.mark.parametrize(
    "features",
    [
        [f"{nm}" for nm in range(900, 920, 2)],
        [f"X{1800.5 - 4 * step}" for step in range(10)],
        [f"OTU_{number}" for number in range(10)],
        [f"k__B;p__F;c__{letter}" for letter in "abcdefghij"],
        ["Dorea", *(f"Bacter{letter}um commune" for letter in "abcdefghi")],
    ],
    ids=lambda features: features[0],
)
def test_names_show_the_orientation_and_the_numeric_metadata(read, features):
    table = pd.DataFrame(np.arange(30.0).reshape(3, 10), ["ann", "bob", "cy"], features)
    described = table.assign(crp=[1.5, 2, 3])
    described.insert(0, "Year", 2020)
    for saved in (table, table.T, described):
        pd.testing.assert_frame_equal(read(saved.to_csv()), table)
    assert list(read(described.to_csv(), metadata=["year"])) == [*features, "crp"]


STACKED = """#mpa_v30
clade_name\tNCBI_tax_id\tA\tB
UNKNOWN\t-1\t0\t10
k__B\t2\t100\t90
k__B|g__X\t2|5\t100\t90
k__B|g__X|s__X_a\t2|5|6\t70\t0
k__B|g__X|s__X_b\t2|5|\t30\t90
k__B|g__X|s__X_b|t__SGB1\t\t30\t90
"""


def test_one_rank_of_a_stacked_table_is_taken(read):
    assert read(STACKED).to_numpy().tolist() == [[70, 30], [0, 90]]
    assert list(read(STACKED, rank="Genus")) == ["k__B|g__X"]
    assert read(STACKED, rank="all").shape == (2, 6)
    with pytest.raises(ValueError, match=r"has no family.*kingdom, genus, species, strain"):
        read(STACKED, rank="family")


def test_features_with_lineages_can_be_summed_to_a_rank(read):
    text = (
        "#OTU ID\t1\t2\ttaxonomy\n7\t1\t2\tk__B; p__X\n8\t3\t4\tk__B; p__Y\n9\t5\t6\tk__B; p__X\n"
    )
    assert read(text, rank="phylum").to_dict("list") == {"k__B|p__X": [6, 8], "k__B|p__Y": [3, 4]}


@given(
    values=arrays(float, (4, 9), elements=st.floats(-1e9, 1e9)),
    separator=st.sampled_from("\t;, "),
    decimal=st.sampled_from(".,"),
    is_turned=st.booleans(),
    title=st.sampled_from(["", "A title\n", "# note; by, lab\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_layout_gives_the_numbers_or_names_a_doubt(
    read, values, separator, decimal, is_turned, title, quoting
):
    table = pd.DataFrame(values, list("abcd"), [f"{900 + n}" for n in range(9)])
    saved = (
        (table.T if is_turned else table)
        .rename_axis("name")
        .map(lambda v: repr(v).replace(".", decimal))
    )
    found, doubt = table, "decimals or thousands"
    try:
        found = read(title + saved.to_csv(sep=separator, quoting=quoting))
    except ValueError as error:
        doubt = str(error)
    assert "decimals or thousands" in doubt
    pd.testing.assert_frame_equal(found, table, rtol=1e-13)


@given(st.text('\t;,"# \n\r.-1230abOTU_|', max_size=80))
@settings(max_examples=300)
def test_any_text_gives_finite_numbers_or_a_message_with_the_file(read, text):
    try:
        outcome = np.isfinite(read(text, features_in_rows=len(text) % 3 == 0 or None)).all(
            axis=None
        )
    except ValueError as error:
        outcome = "table.csv" in str(error)
    assert outcome


def test_other_encodings_are_refused_by_name(tmp_path):
    (tmp_path / "table.csv").write_text(CLEAN, encoding="utf-16")
    with pytest.raises(ValueError, match="UTF-8"):
        read_table(tmp_path / "table.csv")


TAXA = "Dorea_longicatena,Blautia_obeum,Escherichia_coli"
LAYOUTS = {
    "row numbers, then names": ',"OTU","A","B"\n"1","ASV1",1,4\n"2","ASV2",2,5\n"3","ASV3",3,6',
    "row numbers twice": f",Unnamed: 0,sample,{TAXA}\n0,0,A,1,2,3\n1,1,B,4,5,6",
    "measures beside taxa": f"id,number_reads,Fecal_calprotectin,{TAXA},il6\n"
    "A,9,9,1,2,3,9\nB,8,8,4,5,6,8",
    "mothur": "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\n0.03\tA\t3\t1\t2\t3\n0.03\tB\t3\t4\t5\t6",
    "bracken": "name,taxonomy_id,A_num,A_frac,B_num,B_frac\n"
    + "".join(f"{taxon},9,{n},0.1,{n + 3},0.2\n" for n, taxon in enumerate(TAXA.split(","), 1)),
    "units, summaries and a footnote": f"id,{TAXA}\n,%,%,%\nA,1,2,3\nB,4,5,6\n"
    "Mean,2,3,4\nSD,2,2,2\nSource: a lab,,,",
    "rows about samples": "id,A,B\nclass,ill,well\ncrp,9,8\nOTU1,1,4\nOTU2,2,5\nOTU3,3,6",
    "lineages that end early": "taxon,A,B\nk__B,1,4\nk__B;p__X,2,5\nk__B;p__Y,3,6",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_features_of_the_samples_are_taken(read, text):
    assert read(text).T.to_dict("list") == {"A": [1, 2, 3], "B": [4, 5, 6]}


def test_an_odd_first_row_is_metadata_only_beside_other_metadata(read):
    taxa = "Alistipes,1,2,0\nBacteroides,3,4,5\nBlautia,0,6,7\nDorea,8,0,9\n"
    assert list(read("taxon,S1,S2,S3\n28-4,0,3,1\n" + taxa))[:2] == ["28-4", "Alistipes"]
    for other in ("age,50,61,47\n", "sex,f,m,f\n"):
        assert read("taxon,S1,S2,S3\nMELD,0,3,1\n" + other + taxa).columns[0] == "Alistipes"


@pytest.mark.parametrize(("decimal", "thousands"), [".,", ",."])
def test_wavelengths_may_group_their_thousands(read, decimal, thousands):
    header = "id;900;950;1_000;1_050;1_100\n".replace("_", thousands)
    rows = "s1;0.5;0.25;1;2;3\ns2;0.75;1.5;4;5;6\n".replace(".", decimal)
    assert list(read(header + rows)) == ["900", "950", "1000", "1050", "1100"]
