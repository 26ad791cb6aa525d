"""The examples in the manual and in the docstrings.

A page's blocks run in order, in one shell, in a scratch copy of the checkout's root. Python blocks
share their variables. A block marked ``file=NAME`` is written out, and ``sh run`` is run.
"""

import doctest
import importlib
import re
import shutil
import sys

import pytest

from support import ROOT, lacking, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"r.md": "R", "octave.md": "mkoctfile"}


def blocks_of(page):
    return re.findall(r"^```(.+)\n((?s:.*?))^```$", page.read_text(), re.MULTILINE)


def has_examples(page):
    return any(kind in ("python", "sh run") for kind, _ in blocks_of(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    if page.name in PROGRAMS and not shutil.which(PROGRAMS[page.name]):
        lacking(PROGRAMS[page.name])
    shutil.copytree(ROOT / "cpp/bindings", tmp_path / "cpp/bindings")
    blocks = blocks_of(page)
    for kind, text in blocks:
        if " file=" in kind:
            (tmp_path / kind.split("file=")[1]).write_text(text)
    (tmp_path / "page.py").write_text("".join(text for kind, text in blocks if kind == "python"))
    script = "python -W error page.py\n" + "".join(
        text for kind, text in blocks if kind == "sh run"
    )
    assert run(
        "bash", "-euc", script, cwd=tmp_path, env={"R_LIBS": tmp_path, "MPLBACKEND": "agg"}
    ).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = (page.parent / (target or page.name)).read_text(errors="replace")
        headings = re.findall(r"^#+ (.*)", linked, re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert anchor in ["", *anchors]


def test_the_config_reference_is_up_to_date():
    generated = run(sys.executable, ROOT / "docs/generate_config.py").stdout
    assert (ROOT / "docs/config.md").read_text() == generated


@pytest.mark.parametrize(
    "module",
    ["beam.classifier", "beam.signed_model", "pls.bve", "scorecard.classifier", "validation.run"],
)
def test_docstring_examples_run(module):
    result = doctest.testmod(importlib.import_module(f"beamcore.{module}"))
    assert result.attempted > result.failed == 0
