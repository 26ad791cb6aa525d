"""Small files that stand for huge ones, read under a cap on memory and time."""

import gzip
import json
import struct
import zipfile
import zlib

import biom
import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse

from support import run_python

READ_EACH = """
import json, pathlib, resource, time
from beamcore import BeamClassifier, read_table
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
outcomes = {}
for path in pathlib.Path().iterdir():
    start = time.process_time()
    try:
        (BeamClassifier.from_config if path.suffix == ".yaml" else read_table)(path)
    except ValueError as error:
        outcomes[path.name] = str(error), time.process_time() - start
print(json.dumps(outcomes))
"""


def packed_zeros(path):
    path.write_bytes(gzip.compress(b"0," * 5_000_000) * 300)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["XFD1048576"] = 1
    book.save(path)


def repeated_cells(path):
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float"/>'
    row = f'<table:table-row table:number-rows-repeated="90000">{cell}</table:table-row>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="a">{row}</table:table>')


def sparse_field(path):
    scipy.io.savemat(path, {"set": {"data": scipy.sparse.csc_array((2_000_000, 5000))}})


def packed_variable(path):
    scipy.io.savemat(path, {})
    start = zlib.compress(struct.pack("<II", 14, 4 * 10**9))
    path.write_bytes(path.read_bytes() + struct.pack("<II", 15, len(start)) + start)


def many_matrices(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for number in range(20):
            file.create_dataset(f"v{number}", (10_000, 10_000), "f8", compression="gzip")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def changed_biom(change):
    def write(path):
        with h5py.File(path, "w") as file:
            biom.Table(np.ones((3, 2)), list("abc"), list("st")).to_hdf5(file, "a test")
            change(file["sample/matrix"])

    return write


def repeated_text(path):
    names = pa.DictionaryArray.from_arrays(np.zeros(100_000, "i4"), ["x" * 100_000])
    pq.write_table(pa.table({"id": names, "v": np.ones(100_000)}), path, store_schema=False)


def nested_aliases(entry, last):
    lines = (f"  a{n}: &a{n} " + entry.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 30))
    return lambda path: path.write_text("\n".join(["ga:\n  a0: &a0 {k: 1}", *lines, last]))


FILES = {
    "zeros.csv.gz": (packed_zeros, "unpacks to over 2 GB"),
    "far.xlsx": (far_cell, "the limit is 50,000,000"),
    "repeated.ods": (repeated_cells, "the limit is 50,000,000"),
    "sparse.mat": (sparse_field, "the limit is 500,000,000"),
    "packed.mat": (packed_variable, "unpacks to over 2 GB"),
    "many.mat": (many_matrices, "the limit is 500,000,000"),
    "long.biom": (
        changed_biom(lambda matrix: matrix.create_dataset("more", (10**9,), "f8", chunks=True)),
        "the limit is 500,000,000",
    ),
    "outside.biom": (
        changed_biom(lambda matrix: matrix["indices"].write_direct(np.full(6, 2 * 10**9))),
        "cannot be read as a BIOM table",
    ),
    "text.parquet": (repeated_text, "unpacks to over 2 GB"),
    "lists.yaml": (nested_aliases("[{}]", "general: {language: *a29}"), "general.language"),
    "merges.yaml": (nested_aliases("{{<<: [{}]}}", "general: *a29"), "unknown key"),
    "long.yaml": (lambda path: path.write_text("#" * 10**6), "characters"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (write, _) in FILES.items():
        write(folder / name)
    one_thread = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}  # each would reserve memory
    return json.loads(run_python(READ_EACH, cwd=folder, env=one_thread, timeout=120).stdout)


@pytest.mark.parametrize("name", FILES)
def test_it_is_refused_quickly(outcomes, name):
    message, seconds = outcomes[name]
    assert name in message
    assert FILES[name][1] in message
    assert seconds < 20
