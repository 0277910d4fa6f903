"""`mlpcore export`: notebooks as web pages, either static or live in the browser. docs/site.md describes both."""

from ._export import export_site

__all__ = ["export_site"]
