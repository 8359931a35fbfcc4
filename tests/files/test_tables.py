import gzip

import numpy as np
import pandas as pd
import pytest

import rggtheory as rgg
from rggtheory.files.formats import ReadOptions
from rggtheory.files.tables import read_table as read

VALUES = [[1.5, -2, 1234.5], [0.25, 4, 6], [7, 8.5, 9e-5]]
PLAIN = "1.5,-2,1234.5\n0.25,4,6\n7,8.5,9e-5\n"


def read_table(source, **options):
    return read(source, ReadOptions(**options))


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        ("a,b,c\r\n" + PLAIN.replace("\n", "\r\n")).encode("utf-8-sig"),
        ("größe\tb\tc\n" + PLAIN.replace(",", "\t")).encode("utf-16"),
        ("größe,b,c\n" + PLAIN).encode("cp1252"),
        b"Results of 2026;;\n;;\na;b;c\n1,5;-2;1.234,5\n\n0,25;4;6\n7;8,5;9E-05\n;;\n",
        b"# saved by numpy\n  1.5   -2.0  1.2345e3\n 0.25  4  6\n7 8.5 9.0D-05",
        b'name,a,b,c,kind\n"Smith, J",1.5,-2,"1,234.5",x\n"two\nlines",0.25,4,6,y\nz,7,8.5,9e-5,x\n',
        b",0,1,2\n0,1.5,-2,1234.5\n1,0.25,4,6\n2,7,8.5,9e-5\n",
        b"0,1,2\n" + PLAIN.encode(),
        b'"a" "b" "c"\n"1" 1.5 -2 1234.5\n"2" 0.25 4 6\n"3" 7 8.5 9e-5\n',
        b"Id,a,b,c,\n11,1.5,-2,1234.5,\n12,0.25,4,6,\n14,7,8.5,9e-5,\n",
        b"1,5 -2,0 1234,5\n0,25 4,0 6,0\n7,0 8,5 0,00009\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (path := tmp_path / "table.csv").write_bytes(content)
    assert read_table(path).values.tolist() == VALUES


def test_other_containers(tmp_path):
    np.save(tmp_path / "table.npy", VALUES)
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    (tmp_path / "alpha.txt").write_text("eigenvalue\n1\n0.5\n0.25\n")
    assert all(read_table(tmp_path / name).values.tolist() == VALUES for name in ("table.npy", "table.csv.gz"))
    assert float(rgg.dim4(str(tmp_path / "alpha.txt"))) == pytest.approx(21**2 / 273)


def test_a_dropped_column_is_named(tmp_path):
    (path := tmp_path / "table.csv").write_text("a,b,species\n1,2,x\n3,5,y\n4,4,x\n")
    assert rgg.anisotropic(data=path).read_as.left_out == ("species",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n3\n5,6\n", "row 3, column 2 has a missing value"),
        ("1.5,2\n3,4,5\n5,6\n", "row 2 has 3 cells"),
        ("a,b\n1,2\n3,\n5,6\n", "row 3, column 2 has a missing value"),
        ("a,b,c\nNA,2,3\n3,4,5\n5,6,7\n", "row 2, column 1 has a missing value"),
        ("a,b,c\n#DIV/0!,2,3\n3,4,5\n5,6,7\n", "row 2, column 1 holds '#DIV/0!'"),
        ("a,b\n1,2\n3,4x\n5,6\n", "row 3, column 2 holds '4x'"),
        ("a;b\n1,234;2\n3;4\n", "decimal comma or a thousands"),
        ("x,1,2\ny,3,4.5\nTotal,4,6.5\n", "row 3 sums up"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3"),
        ("a,b\n", "no numbers"),
        ("", "empty"),
        ("PK\0\0", "not plain text"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, cause):
    (path := tmp_path / "table.csv").write_text(content)
    with pytest.raises(rgg.InputError, match=cause):
        read_table(path)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    with pytest.raises(rgg.InputError, match="cannot read"):
        read_table(tmp_path / "objects.npy")


DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)).round(3), columns=["CO", "NO", "O3", "SO2"])
WORDS = ["the", ",", "#", "of", "%", '"', "#tag", "//", "1990", "a", "b", "c"]


def vectors():
    return "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, DATA.values, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        DATA.to_csv(),
        DATA.set_axis(range(2001, 2005), axis=1).to_csv(index=False),
        DATA.set_axis([450.5, 451, 451.5, 452], axis=1).to_csv(index=False),
        DATA.set_axis(range(2001, 2005), axis=1).set_axis(list("abcdefghijkl")).rename_axis("land").to_csv(),
        DATA.set_axis(range(500, 380, -10)).rename_axis("sample_id").to_csv(),
        DATA.assign(PatientID=range(700, 712)).to_csv(index=False),
        vectors(),
        "12 4\n" + vectors(),
    ],
)
def test_names_and_labels_are_no_data(tmp_path, text):
    (path := tmp_path / "table.txt").write_text(text)
    assert np.array_equal(read_table(path).values, DATA.values)


@pytest.mark.parametrize(
    ("text", "cause", "options"),
    [
        (DATA.set_axis([7203, 6758, 9984, 8306], axis=1).to_csv(index=False), "--header", {"header": True}),
        (DATA.set_axis(range(1990, 2002)).rename_axis("year").to_csv(), "--columns", {"columns": "2-5"}),
        (DATA.set_axis(range(1990, 2002)).rename_axis("year").to_csv(), "--columns", {"columns": "CO,NO,O3,SO2"}),
        (DATA.set_axis(list("abcdefghijkl")).to_csv() + "#m,1,2,3,4\n", "--comments", {"comments": True}),
    ],
)
def test_what_can_be_read_in_two_ways_is_refused_until_it_is_settled(tmp_path, text, cause, options):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(rgg.InputError, match=cause):
        read_table(path)
    assert np.array_equal(read_table(path, **options).values, DATA.values)


def test_a_labelled_covariance_in_any_order(tmp_path):
    covariance = DATA.set_axis([7203, 6758, 9984, 8306], axis=1).cov()
    covariance.iloc[:, ::-1].to_csv(tmp_path / "turned.csv")
    covariance.to_csv(tmp_path / "headed.csv", index=False)
    for source in (tmp_path / "turned.csv", tmp_path / "headed.csv", covariance.iloc[:, ::-1]):
        assert np.allclose(read_table(source).values, covariance.values, rtol=1e-14)


def test_a_frame_loses_its_labels_and_says_so():
    found = rgg.anisotropic(data=DATA.assign(id=range(12), kind="x"))
    assert found.dim3 == rgg.dim3(data=DATA.values) and found.read_as.left_out == ("id", "kind")
    assert rgg.dim3(data=DATA, columns=["CO", "O3"]) == rgg.dim3(data=DATA.values[:, ::2])
