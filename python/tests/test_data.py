"""Data that has an end gives what the command gives on the same data in a file."""

import array
import gzip
import hashlib
import io
import mmap
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import randlab


def run(data, **options):
    return randlab.run(data, suites="ent", progress=False, **options)


def unnamed(summary):
    return {**summary, "input": {**summary["input"], "path": None}}


def sha256(result):
    return result.summary["input"]["sha256"]


def test_bytes_paths_and_files(data, printed):
    Path("-data").write_bytes(data)
    Path("data.gz").write_bytes(gzip.compress(data))
    expected = unnamed(printed("run ./-data --suite ent"))
    assert expected["verdict"] == "pass"
    skipped = io.BytesIO(b"head" + data)
    skipped.seek(4)
    with (
        open("-data", "rb") as file,
        gzip.open("data.gz") as unzipped,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped,
    ):
        spaced = memoryview(np.repeat(np.frombuffer(data, "u1"), 2).tobytes())[::2]
        in_memory = [data, bytearray(data), spaced, mapped, skipped]
        for source in [*in_memory, "-data", Path("-data"), file, unzipped]:
            assert unnamed(run(source).summary) == expected, type(source)


def test_text_pipes_and_devices(data):
    expected = hashlib.sha256(data).hexdigest()
    assert sha256(run(io.StringIO(f"# µ\n{data.hex()}"))) == expected
    reader, writer = os.pipe()
    os.write(writer, data + b"rest")
    os.close(writer)
    with open(reader, "rb") as pipe:
        assert sha256(run(pipe, bytes=len(data))) == expected
        assert pipe.read() == b"rest"
    with open("/dev/zero", "rb") as device:
        assert run(device, bytes=5000).verdict == "fail"
    with pytest.raises(randlab.InputError, match="'rb'"):
        run(io.TextIOWrapper(io.BytesIO(data), "latin-1"))


def test_a_file_that_shrinks_is_an_error(data):
    class Shrinking(io.BytesIO):
        def read(self, size):
            if size:
                self.truncate(len(data) - 100)
            return super().read(size)

    with pytest.raises(randlab.InputError, match="100 bytes short"):
        run(Shrinking(data))


WORDS = np.random.default_rng(1).integers(0, 2**32, 12_000, dtype="u4")
TABLE = WORDS.reshape(-1, 3)
ARRAYS = {
    "uint8": (WORDS.view("u1"), {}),
    "int64": (WORDS.view("i8"), {}),
    "big-endian": (WORDS.astype(">u4"), {}),
    "bool": (WORDS % 2 == 0, {}),
    "narrow": (WORDS.astype("i8") % 4096, {"bit_width": 12, "keep_bits": "0-3"}),
    "float16": ((WORDS % 1024 / 1024).astype("f2"), {}),
    "float64": (WORDS / 2**32, {}),
    "longdouble": ((WORDS / 2**32).astype("g"), {}),
    "times": (np.cumsum(WORDS % 256).astype("M8[ns]"), {"deltas": True, "bit_width": 8}),
    "strided": (WORDS[::-3], {}),
    "rows": (TABLE, {"column": "all"}),
    "cut rows": (TABLE[:, 1:], {"column": "all"}),
    "fortran": (np.asfortranarray(TABLE), {"column": 2}),
    "several pieces": (np.random.default_rng(2).integers(0, 2**63, 600_001)[::2], {}),
    "series": (pd.Series(WORDS), {}),
    "array.array": (array.array("H", WORDS.tobytes()), {}),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_is_its_npy_file(name, printed):
    values, options = ARRAYS[name]
    np.save("array.npy", values)
    flags = [f"--{key.replace('_', '-')} {value}" for key, value in options.items()]
    expected = printed(f"run array.npy --suite ent {' '.join(flags).replace(' True', '')}")
    result = run(values, **options)
    assert (unnamed(result.summary)["input"], result.verdict) == (
        unnamed(expected)["input"],
        expected["verdict"],
    )
    assert result.metrics == run("array.npy", **options).metrics


def test_with_a_format_an_array_is_its_memory():
    assert sha256(run(WORDS, format="raw")) == hashlib.sha256(WORDS).hexdigest()
    columns = WORDS.ravel()[:2000].reshape(2, -1).T
    assert sha256(run(columns, format="raw")) == hashlib.sha256(columns.tobytes("C")).hexdigest()


def test_an_array_is_not_copied_whole():
    values = np.zeros(2_000_000, "u8")
    for view in (values, values[::2]):
        tracemalloc.start()
        run(view, bit_width=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 4 << 20


def test_data_cannot_be_freed_while_it_is_read(data):
    class Meddler(bytearray):
        refusals = 0

        def meddle(self, event):
            try:
                self.clear()
            except BufferError:
                self.refusals += 1

    source = Meddler(data)
    result = randlab.run(source, suites="ent", progress=source.meddle)
    assert source.refusals > 0
    assert sha256(result) == hashlib.sha256(data).hexdigest()


def test_lists(data):
    expected = hashlib.sha256(data).hexdigest()
    bits = np.unpackbits(np.frombuffer(data, "u1"))
    for values in (bits.tolist(), tuple(bits == 1), list(bits)):
        assert sha256(run(values)) == expected
    assert sha256(run(list(data), bit_width=8)) == expected
    assert sha256(run([byte / 256 for byte in data])) == expected
    signed = np.frombuffer(data, "i1").tolist()
    assert sha256(run(signed, bit_width=8, signed=True)) == expected
    assert run([0, 1] * 500 + [1]).summary["input"]["bits"] == 1001


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (b"", randlab.InputError, "empty"),
        ([], randlab.InputError, "no data"),
        (np.zeros(0), randlab.InputError, "no data"),
        ("missing.bin", randlab.InputError, "missing.bin"),
        ("01" * 500, randlab.InputError, "taken for a path"),
        ([0, 1, 2], randlab.InputError, "bit_width"),
        ([0, 1, 1 << 64], randlab.InputError, "bit_width"),
        ([0, 1, None], randlab.ArgumentError, "NoneType"),
        (np.array([0.5, np.nan]), randlab.InputError, "value 2"),
        (np.array([1, None]), randlab.InputError, "Python objects"),
        (np.zeros(9, complex), randlab.InputError, "c16"),
        (np.zeros(9, "u1,u2"), randlab.InputError, "elements of type"),
        (TABLE, randlab.InputError, "3 columns"),
        (np.ma.masked_less(WORDS, 2**31), randlab.InputError, "masked"),
        (np.random.PCG64, randlab.ArgumentError, "class"),
        (42, randlab.ArgumentError, "`int`"),
        (None, randlab.RequestError, "nothing to test"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_data(source, kind, words):
    with pytest.raises(kind, match=words):
        run(source)
