import gzip
import json
import sys
import zipfile

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from beamcore import read_cohort, read_metadata, read_spectra, read_table
from beamcore.files import disk, limits
from support import REFERENCE

EXPECTED = (
    json.loads((REFERENCE / "data/formats/expected.json").read_text())["files"] if REFERENCE else {}
)
TABLES = [name for name, expected in EXPECTED.items() if "total" in expected]


@pytest.fixture
def formats(reference):
    return reference / "data/formats"


def assert_as_expected(table, expected):
    found = {
        "n_samples": len(table),
        "n_features": table.shape[1],
        "first_sample": table.index[0],
        "last_sample": table.index[-1],
        "first_feature": table.columns[0],
        "last_feature": table.columns[-1],
        "total": pytest.approx(table.to_numpy().sum(), rel=1e-9),
        "first_sample_total": pytest.approx(table.iloc[0].sum(), rel=1e-9),
    }
    assert found == {name: expected[name] for name in found}


@pytest.mark.parametrize("name", TABLES or [None])
def test_real_files_give_their_answers(formats, name):
    expected = EXPECTED[name]
    variable = "Calibration_X" if expected["kind"] == "mat" else None
    assert_as_expected(read_table(formats / name, variable=variable), expected)
    if "all_rows" in expected:
        assert_as_expected(read_table(formats / name, rank="all"), expected["all_rows"])
    for target, total in expected.get("response_totals", {}).items():
        assert read_spectra(formats / name, target).y.sum() == pytest.approx(total)


@pytest.mark.parametrize("name", ["qiime2_metadata.tsv", "r_write_table_labels.tsv"])
def test_real_metadata_give_their_answers(formats, name):
    table, expected = read_metadata(formats / name), EXPECTED[name]
    assert table.shape == (expected["n_samples"], expected.get("n_columns", 1))
    assert table.index[[0, -1]].tolist() == [expected["first_sample"], expected["last_sample"]]
    for column, counts in expected["counts"].items():
        assert table[column].value_counts().to_dict() == counts


def test_real_files_join_to_their_labels(formats):
    study = read_cohort(formats / "r_write_table.tsv", formats / "r_write_table_labels.tsv")
    assert (study.case_class, (study.y == "cancer").sum()) == ("cancer", 53)
    labels = f"{formats}/qiime2_metadata.tsv:body-site"
    study = read_cohort(
        formats / "qiime2_table.qza", labels, case="gut", control="tongue", groups="subject"
    )
    assert (len(study.X), len(study.dropped), study.groups.nunique()) == (17, 17, 2)
    study = read_spectra(formats / "wheat_kernels.mat", "Validation_Y", variable="Validation_X")
    assert study.y.sum() == pytest.approx(1062.709285)
    study = read_spectra(
        formats / "spectra_semicolon_X.csv", f"{formats}/spectra_semicolon_Y.csv:dm"
    )
    assert study.y.sum() == pytest.approx(934.69)
    assert "exactly 0, far from the rest, for FOSS-008" in str(study)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("qiime2_taxonomy.qza", r"FeatureData\[Taxonomy\]"),
        ("wheat_kernels.mat", r"several matrices: Validation_X \(108×100\)"),
    ],
)
def test_real_files_without_one_table_say_why(formats, name, message):
    with pytest.raises(ValueError, match=message):
        read_table(formats / name)


@pytest.fixture
def table(spectra):
    return spectra.X.rename_axis(None).round(6)


def write_biom(table, path):
    stored = biom.Table(table.to_numpy().T, table.columns.tolist(), table.index.tolist())
    with h5py.File(path, "w") as file:
        stored.to_hdf5(file, "a test")
    return stored


def write_artifact(table, path):
    write_biom(table, path.with_suffix(".h5"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("uuid/metadata.yaml", "type: FeatureTable[Frequency]")
        archive.write(path.with_suffix(".h5"), "uuid/data/feature-table.biom")


def write_matlab(table, path):
    axis, ids = table.columns.astype(float), table.index.to_numpy(object)
    scipy.io.savemat(path, {"set": {"data": table.to_numpy().T, "nm": axis, "ids": ids}})


def write_matlab_hdf5(table, path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["X"], file["nm"] = table.to_numpy().T, table.columns.to_numpy(float)[:, None]
        file["ids"] = np.array([list(map(ord, name)) for name in table.index], np.uint16).T
        file["ids"].attrs["MATLAB_class"] = np.bytes_("char")
        if path.name.startswith("cells"):
            write_as_cells_and_sparse(table, file)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def write_as_cells_and_sparse(table, file):
    del file["ids"], file["X"]
    cells = file.create_dataset("ids", (1, len(table)), h5py.ref_dtype)
    for number, name in enumerate(table.index):
        text = file.create_dataset(f"#refs#/{number}", data=[[ord(c)] for c in name], dtype="u2")
        text.attrs["MATLAB_class"] = np.bytes_("char")
        cells[0, number] = text.ref
    matrix = scipy.sparse.csc_array(table.to_numpy())
    file["X/data"], file["X/ir"], file["X/jc"] = matrix.data, matrix.indices, matrix.indptr
    file["X"].attrs["MATLAB_sparse"] = len(table)


def write_opendocument(table, path):
    def cell(value):
        kind, entry = ("string", "string-value") if isinstance(value, str) else ("float", "value")
        return f'<table:table-cell office:value-type="{kind}" office:{entry}="{value}"/>'

    cells = [["", *table.columns], *table.itertuples()]
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in cells)
    empty = '<table:table-cell table:number-columns-repeated="1024"/>'
    rows += f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')


WRITERS = {
    "a.xlsx": lambda table, path: table.to_excel(path, startrow=3, startcol=1),
    "turned.xlsx": lambda table, path: table.T.rename(float).to_excel(path),
    "a.ods": write_opendocument,
    "a.parquet": lambda table, path: table.to_parquet(path),
    "column.parquet": lambda table, path: table.reset_index(names="id").to_parquet(path),
    "text.xls": lambda table, path: table.to_csv(path, sep="\t"),
    "a.biom": write_biom,
    "json.biom": lambda table, path: path.write_text(write_biom(table, path).to_json("a test")),
    "a.qza": write_artifact,
    "a.mat": write_matlab,
    "hdf5.mat": write_matlab_hdf5,
    "cells.mat": write_matlab_hdf5,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_table_and_refuses_half_of_itself(table, tmp_path, name):
    path = tmp_path / name
    WRITERS[name](table, path)
    pd.testing.assert_frame_equal(read_table(path), table)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=name):
        read_table(path)


def test_a_workbook_with_two_tables_of_spectra_asks_which(table, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        table[:9].to_excel(book, sheet_name="Cal")
        table[9:].astype(object).mask(table == table.iat[10, 2], "lost").to_excel(
            book, sheet_name="Val"
        )
    with pytest.raises(ValueError, match="several sheets: Cal, Val"):
        read_table(tmp_path / "a.xlsx")
    assert len(read_table(tmp_path / "a.xlsx", sheet="cal")) == 9
    with pytest.raises(ValueError, match=r"a.xlsx\[Val\]:3: 'lost' in column '1140'"):
        read_table(tmp_path / "a.xlsx", sheet="Val")


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.biom", "biom", "biom"), ("a.parquet", "pyarrow.parquet", "parquet")],
)
def test_an_absent_extra_names_its_install_command(
    table, tmp_path, monkeypatch, name, module, extra
):
    WRITERS[name](table, tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        read_table(tmp_path / name)


def test_a_file_that_unpacks_past_the_limit_is_refused(table, tmp_path, monkeypatch):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(table.to_csv().encode()))
    table.to_excel(tmp_path / "a.xlsx")
    monkeypatch.setattr(disk, "_HELD_UNMEASURED", 100)
    assert read_table(tmp_path / "a.csv.gz").shape == table.shape
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    for name in ("a.csv.gz", "a.xlsx"):
        with pytest.raises(ValueError, match="unpacks to over"):
            read_table(tmp_path / name)
