"""Sphinx's settings for `./run docs`. Its source is the repository; toc.yml lists the pages."""

import subprocess
from pathlib import Path

from pygments.lexers.c_cpp import CLexer
from sphinx.highlighting import lexers

import clmove
from scripts.site_headers import prepare_header

root = Path(__file__).parents[2]

project = "clmove"
release = clmove.__version__
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx_external_toc"]
include_patterns = ["*.md", "docs/**"]
# Sphinx otherwise walks these too, and Wine leaves a link to the root of the system in build/.
exclude_patterns = ["build", ".*"]
external_toc_path = "docs/site/toc.yml"
html_theme = "furo"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_show_copyright = False
html_show_sourcelink = False
toc_object_entries = False
myst_heading_anchors = 4
default_role = "code"
autodoc_default_options = {"members": True, "inherited-members": "BaseException,tuple"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
breathe_show_define_initializer = True
breathe_domain_by_extension = {"h": "c"}

# Each header is a project of its own, since the host's and the kernels' share names.
breathe_projects = {}
for header in (root / "include/clmove").glob("*.h"):
    folder = root / "build/api" / header.stem
    prepare_header(header, folder)
    subprocess.run(["doxygen", root / "docs/site/Doxyfile"], cwd=folder, check=True)
    breathe_projects[header.stem] = str(folder / "xml")

lexers["opencl"] = CLexer()
