"""Typed Python SDKs from OpenAPI documents or documentation pages."""
