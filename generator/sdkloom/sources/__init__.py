"""Files, folders, URLs and documentation pages become one OpenAPI document."""

from sdkloom.sources.loading import load

__all__ = ["load"]
