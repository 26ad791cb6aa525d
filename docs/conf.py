"""Sphinx's settings. `make docs` builds the manual, and fails on any warning."""

project = "beamcore"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    "exclude-members": "set_fit_request, set_score_request",  # scikit-learn documents them
}
autodoc_typehints = "none"
napoleon_use_ivar = True
html_theme_options = {"page_width": "1200px"}
