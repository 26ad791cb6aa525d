import numpy as np
import pandas as pd
import pytest

from beamcore import read_cohort, read_spectra


@pytest.fixture
def parts(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = cohort.X[:30].astype(float).rename_axis(None)
    metadata = pd.DataFrame(
        {"diagnosis": cohort.y[:30].map({0: "healthy", 1: "cancer"}), "subject": np.arange(30) // 2}
    )
    X.T.to_csv("X.tsv", sep="\t")
    metadata[::-1].to_csv("y.csv")
    return X, metadata


def assert_is(study, X, y):
    pd.testing.assert_frame_equal(study.X, X)
    assert study.y.to_dict() == y.to_dict()


def test_labels_come_from_a_file_a_column_a_row_or_a_sheet(parts):
    X, metadata = parts
    metadata.join(X).to_csv("wide.csv")
    metadata.join(X).T.to_csv("long.csv")
    with pd.ExcelWriter("book.xlsx") as book:
        metadata[::-1].to_excel(book, sheet_name="Patients")
        X.to_excel(book, sheet_name="Taxa")
    for table, labels in [
        ("X.tsv", "y.csv"),
        ("X.tsv", "y.csv:Diagnosis"),
        ("wide.csv", "diagnosis"),
        ("wide.csv", "y.csv"),
        ("long.csv", "diagnosis"),
        ("book.xlsx", "diagnosis"),
    ]:
        study = read_cohort(table, labels, groups="subject")
        assert_is(study, X, metadata["diagnosis"])
        assert study.groups.tolist() == metadata["subject"].astype(str).tolist()
        assert study.case_class == "cancer"


@pytest.mark.parametrize("is_turned", [True, False])
def test_the_ids_show_the_orientation_of_a_plain_table(parts, is_turned):
    X, metadata = parts
    X = X.rename(columns=lambda name: name[::-1], index=lambda name: name[::-1])
    (X.T if is_turned else X).to_csv("plain.csv")
    metadata.set_axis(X.index).to_csv("y.csv")
    pd.testing.assert_frame_equal(read_cohort("plain.csv", "y.csv").X, X)


def test_each_dropped_sample_is_listed_with_its_reason(parts):
    X, metadata = parts
    X.iloc[3] = 0
    X.T.to_csv("X.tsv", sep="\t")
    metadata.iloc[1:3, 0] = ["NA", "adenoma"]
    metadata[1:].to_csv("y.csv")
    study = read_cohort("X.tsv", "y.csv", case="Cancer", control="healthy")
    assert len(study.X) == 26
    for line in (
        "no row in y.csv: sample_001",
        "no label: sample_002",
        "the label 'adenoma': sample_003",
        "only zeros: sample_004",
        "units: counts",
    ):
        assert line in str(study)


def test_other_spellings_of_ids_and_labels_are_joined(parts):
    X, metadata = parts
    respelled = metadata.rename(lambda name: name.upper().replace("_", "."))
    respelled.iloc[:3, 0] = respelled.iloc[:3, 0].str.upper() + " "
    respelled.to_csv("y.csv")
    study = read_cohort("X.tsv", "y.csv")
    assert_is(study, X, metadata["diagnosis"])
    assert "spelled otherwise" in str(study)


@pytest.mark.parametrize(
    ("control", "case"), [("0", 1), ("1", 2), ("No", "Yes"), ("control", "CRC"), ("non-IBD", "IBD")]
)
def test_the_case_class_follows_from_the_words(parts, control, case):
    parts[1]["diagnosis"].map({"healthy": control, "cancer": case}).to_csv("y.csv")
    assert read_cohort("X.tsv", "y.csv").case_class == case


def test_a_column_that_repeats_the_labels_is_no_feature(parts, cohort):
    X, metadata = parts
    X = X.rename(
        columns=lambda name: name.replace("0", "o").replace("1", "i").replace("2", "z")[6:]
    )
    metadata[["diagnosis"]].join(X.assign(sick=cohort.y)).to_csv("wide.csv")
    assert list(read_cohort("wide.csv", "diagnosis").X) == list(X)


def test_a_test_set_is_set_aside_but_may_share_no_group(parts):
    metadata = parts[1].assign(part=["old"] * 20 + ["New"] * 10, late=[0] * 21 + [1] * 9)
    metadata.to_csv("y.csv")
    study = read_cohort("X.tsv", "y.csv", groups="subject", test="part=new")
    assert (len(study.X), len(study.groups), len(study.test.X)) == (20, 20, 10)
    with pytest.raises(ValueError, match="groups 10 have both training and test"):
        read_cohort("X.tsv", "y.csv", groups="subject", test="late=1")


@pytest.mark.parametrize(
    ("labels", "change", "message"),
    [
        ("y.csv:diagnosys", None, "Did you mean 'diagnosis'"),
        ("y.csv:subject", None, "holds 15 classes"),
        ("y.csv", lambda m: m.assign(status=[0, 1] * 15), "Which column of y.csv"),
        ("y.csv", lambda m: m.rename(lambda name: name + "b"), "names none of the samples"),
        ("y.csv", lambda m: m.rename({"sample_002": "sample_001"}), "y.csv:3: the id 'sample_001'"),
        ("y.csv", lambda m: m.assign(diagnosis="ill"), "holds only 'ill'"),
    ],
)
def test_faults_in_labels_are_named(parts, labels, change, message):
    (change or pd.DataFrame)(parts[1]).to_csv("y.csv")
    with pytest.raises(ValueError, match=message):
        read_cohort("X.tsv", labels)


def test_labels_without_a_header_are_refused(parts):
    parts[1]["diagnosis"].to_csv("y.csv", header=False)
    with pytest.raises(ValueError, match="Add a row of column names"):
        read_cohort("X.tsv", "y.csv")


def test_spectra_lose_the_samples_without_a_target_and_gain_no_metadata(spectra, tmp_path):
    table = pd.DataFrame(
        {"fat": spectra.y.mask(spectra.y.index == "sample_02"), "water": 2 * spectra.y}
    )
    table.join(spectra.X).to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    study = read_spectra(tmp_path / "a.csv", "FAT")
    assert list(study.X) == list(spectra.X)
    assert study.dropped == {"sample_02": "no value of 'fat'"}
    assert list(read_spectra(tmp_path / "a.csv", ["water", "fat"]).y) == ["water", "fat"]


def test_rows_are_paired_in_order_only_if_neither_file_has_ids(spectra, tmp_path):
    spectra.X.to_csv(tmp_path / "X.csv", index=False)
    spectra.y.to_csv(tmp_path / "y.csv", index=False, sep=";", decimal=",")
    assert np.allclose(read_spectra(tmp_path / "X.csv", tmp_path / "y.csv").y, spectra.y)
    spectra.y.to_csv(tmp_path / "y.csv")
    with pytest.raises(ValueError, match=r"X\.csv has no column of sample ids"):
        read_spectra(tmp_path / "X.csv", tmp_path / "y.csv")


def test_row_numbers_from_0_and_from_1_are_paired_in_order(spectra, tmp_path):
    spectra.X.reset_index(drop=True).to_csv(tmp_path / "X.csv")
    spectra.y.set_axis(range(1, 46)).to_csv(tmp_path / "y.csv")
    assert np.allclose(read_spectra(tmp_path / "X.csv", tmp_path / "y.csv").y, spectra.y)


def test_replicates_share_their_samples_target_if_they_are_the_groups(spectra, tmp_path):
    pd.concat([spectra.X, spectra.X]).to_csv(tmp_path / "X.csv")
    spectra.y[::-1].to_csv(tmp_path / "y.csv")
    with pytest.raises(ValueError, match="If they are replicates"):
        read_spectra(tmp_path / "X.csv", tmp_path / "y.csv")
    study = read_spectra(tmp_path / "X.csv", tmp_path / "y.csv", groups="sample")
    assert np.allclose(study.y, np.tile(spectra.y, 2))
    assert study.groups.tolist() == [*spectra.X.index] * 2


def test_merged_cells_and_a_row_above_the_ids_give_labels(parts):
    X, metadata = parts
    y = metadata["diagnosis"].sort_values()
    table = X.loc[y.index].set_axis(
        pd.MultiIndex.from_arrays([y, y.index], names=["diagnosis", "sample"])
    )
    table.to_excel("rows.xlsx")
    table.T.to_excel("columns.xlsx")
    for file in ("rows.xlsx", "columns.xlsx"):
        assert_is(read_cohort(file, "diagnosis"), X.loc[list(y.index)], y.rename_axis(None))


def test_the_encoding_of_an_accent_does_not_split_a_class(parts):
    labels = parts[1]["diagnosis"].replace("healthy", "t\u00e9moin")
    labels[(labels != "cancer").idxmax()] = "te\u0301moin"
    labels.to_csv("y.csv")
    assert read_cohort("X.tsv", "y.csv", case="cancer").y.nunique() == 2
