"""sdkloom and its SDKs beside their peers; see docs/performance.md."""
