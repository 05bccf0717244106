# /// script
# requires-python = ">=3.11"
# dependencies = ["a2ui-agent-sdk==0.9.0"]
# ///
"""Prints the components that the official agent SDK finds in the message metadata on standard input."""

import json
import sys
from importlib import import_module

from a2ui.processor import CatalogConfig
from a2ui.utils import resolve_catalogs

metadata = json.load(sys.stdin)
for version, key in {"v0_8": "Client", "v0_9": "Client", "v1_0": "Renderer"}.items():
    basic = CatalogConfig(import_module(f"a2ui.core.basic_catalog.{version}").BasicCatalog())
    active = resolve_catalogs([basic], metadata[f"a2ui{key}Capabilities"], accepts_inline_catalogs=True)
    print(json.dumps([name for catalog in active for name in catalog.components]))
