"""The reports, as Chromium shows them."""

import re
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

import beamcore
from beamcore.cli import main
from support import lacking


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or lacking("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report_of(browser, tmp_path):
    def run_and_open(*arguments):
        arguments = [*map(str, arguments), "--out", str(tmp_path / "out")]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        page, events = browser.new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        address = (tmp_path / "out/report.html").as_uri()
        page.goto(address)
        assert [event for event in events if not event.startswith("data:")] == [address]
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        for width in (380, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return run_and_open


def headline(page):
    first = page.locator(".scores div").first
    assert first.bounding_box()["y"] < 300
    return first.locator("dt").inner_text(), float(first.locator("b").inner_text())


def titles(page):
    return [image.get_attribute("alt") for image in page.locator("img").all()]


def test_the_cirrhosis_report(report_of, reference, tmp_path):
    folder = reference / "data/examples/cirrhosis"
    page = report_of("beam", folder / "X.tsv.gz", "--labels", folder / "y.tsv")
    assert headline(page) == ("Out-of-fold AUC", pytest.approx(0.89, abs=0.04))
    assert "cirrhosis" in page.title()
    assert titles(page)[:2] == ["ROC", "Stability"]
    assert {"Scores by class", "Shared features", "Barcode", "Fit against size"} < set(titles(page))
    text = page.inner_text("main")
    for name in beamcore.load(tmp_path / "out/model.json").best_model_.coefficients:
        assert name in text
        assert name.split("s__")[-1].replace("_", " ") in page.inner_text(".formula")
    assert re.search(r"Methods\s+A sign-only classifier .* 5-fold cross-validation", text)


def test_the_cassava_report(report_of, reference):
    path = reference / "data/examples/cassava/cassava_visnir.csv.gz"
    page = report_of("bve", path, "--target", "dry_matter")
    assert headline(page) == ("Out-of-fold RMSE", pytest.approx(1.45, abs=0.2))
    assert titles(page) == [
        "Kept bands",
        "Stability",
        "Predicted against measured",
        "Error against size",
    ]
    assert "Dropped 2 with no value of 'dry_matter': C16Mcal_39, C16Mval_54" in page.inner_text(
        "main"
    )


def test_names_stay_text_on_the_page_and_in_tables(report_of, cohort, tmp_path):
    markup = "=<b id=loud>$\\frac$ & {{ 1 }}"
    X = cohort.X.add_prefix(markup).add_prefix("@", axis=0)
    X.to_csv(tmp_path / "X.csv")
    cohort.y.map({0: "<i id=loud>", 1: "+$^$"}).set_axis(X.index).to_csv(tmp_path / "y.csv")
    page = report_of("beam", tmp_path / "X.csv", "--labels", tmp_path / "y.csv", "--k-stop", 2)
    assert page.locator("#loud").count() == 0
    assert markup in page.inner_text(".formula")
    for path in (tmp_path / "out").glob("*.csv"):
        cells = pd.read_csv(path).select_dtypes(exclude="number").astype(str).stack()
        assert not cells.str.match("[=+@-]").any()


def test_several_targets_and_a_test_set_are_reported(report_of, spectra, tmp_path):
    table = pd.DataFrame({"a": spectra.y, "b": spectra.y**2, "set": ["x", "x", "y"] * 15})
    table.join(spectra.X).to_csv(tmp_path / "X.csv")
    page = report_of("bve", tmp_path / "X.csv", "--target=a", "--target=b", "--test=set=y")
    assert titles(page).count("Predicted against measured") == 2
    assert "Test RMSE" in page.inner_text(".scores")
