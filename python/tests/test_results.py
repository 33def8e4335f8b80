import html
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import randlab


def names(folder):
    return {path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()}


def untimed(text):
    return re.sub(r"[\d.]+ s\b", "", text).split()


def test_a_result_is_what_the_command_gives(data, command):
    Path("data.bin").write_bytes(data)
    result = randlab.run("data.bin", suites=["ent", "borel", "deep"])
    assert names(".") == {Path("data.bin")}
    ran = command("run data.bin --suite ent,borel,deep --out theirs")
    assert untimed(ran.stdout) == untimed(f"{result}\nReport: theirs/report.html\n")
    assert repr(result).startswith("<randlab.Result pass: No fault")

    ours = pd.DataFrame(result.metrics)
    theirs = pd.read_csv("theirs/summary.csv")
    assert list(ours.columns) == list(theirs.columns)
    figures = ["suite", "engine", "name", "value", "p_value"]
    pd.testing.assert_frame_equal(ours[figures], theirs[figures])

    assert names(pickle.loads(pickle.dumps(result)).save("ours")) == names("theirs")
    assert command("report ours --format table").stdout == str(result)
    command("report theirs --format paper")
    assert names(result.save_paper("paper")) == names("theirs/paper") != set()
    with pytest.raises(randlab.OutputError, match="other files"):
        result.save_paper("ours")


def test_saving_replaces_only_results_and_only_with_force(data):
    first = randlab.run(data, suites="ent", out="out")
    Path("out/tasks/mine.txt").write_text("mine")
    second = randlab.run(data, suites="borel")
    with pytest.raises(randlab.OutputError, match="force=True"):
        second.save("out")
    second.save("out", force=True)
    assert names("out") == names(second.save("second")) | {Path("tasks/mine.txt")}
    assert Path("tasks/ent.json") in names(first.save("first"))
    with pytest.raises(randlab.OutputError, match="cannot save"):
        first.save("out/summary.json/below")


def test_a_notebook_gets_the_report_with_its_charts(data):
    Path("<i>.bin").write_bytes(data)
    result = randlab.run("<i>.bin", suites="ent")
    shown = result._repr_html_()
    page = html.unescape(re.search('<iframe sandbox [^>]*srcdoc="([^"]*)"', shown)[1])
    assert "<figure" in page
    assert "<i>.bin" not in shown + page
    saved = (result.save("out") / "report.html").read_text()
    assert page.replace('<base href="about:srcdoc">', "") == saved != page


def test_a_study(data, printed):
    Path("a.bin").write_bytes(data)
    Path("b.bin").write_bytes(bytes(len(data)))
    study = randlab.run(["a.bin", Path("b.bin"), "c.bin"], suites="ent")
    assert study.verdict == printed("run a.bin b.bin c.bin --suite ent")["verdict"] == "fail"
    assert {row["input"] for row in study.metrics} == {"a.bin", "b.bin"}
    assert names(study.save("ours")) == names("printed")
    assert any(name.suffix == ".tex" for name in names(study.save_paper("paper")))


def test_an_assessment_is_what_the_command_gives(printed):
    generator = np.random.default_rng(3)
    samples, restarts = generator.random((2, 1000, 1000)) < 0.7
    np.save("samples.npy", samples.ravel())
    np.save("restarts.npy", restarts.ravel())
    expected = printed("assess samples.npy --claim 0.3 --restart restarts.npy")
    found = randlab.assess(samples.ravel(), claim=0.3, restart=restarts)
    assert found.verdict == expected["verdict"] == "pass"
    assert found.min_entropy == expected["min_entropy"]
    assert found.summary["restart"] == expected["restart"] is not None
    assert [row["min_entropy"] for row in found.metrics if row["decisive"]] == [found.min_entropy]
    assert "<iframe" in found._repr_html_()
    ours = {str(name).replace("array", "samples") for name in names(found.save("ours"))}
    assert ours == set(map(str, names("printed")))
    assert any(name.suffix == ".pdf" for name in names(found.save_paper("paper")))


def test_too_few_samples_or_too_high_a_claim_do_not_pass(data):
    dice = [byte % 4 + 1 for byte in data]
    assert randlab.assess(dice, range=(1, 4), claim=0.5).verdict == "inconclusive"
    assert randlab.assess(lambda: b"\0\xff" * 99, bit_width=1, claim=0.9).verdict == "fail"
    with pytest.raises(randlab.ArgumentError, match="live source"):
        randlab.assess(data, restart=np.random.default_rng())
