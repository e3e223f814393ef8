"""An API served on loopback, answering from its examples and its schemas."""

from sdkloom.mock.server import listen, serving

__all__ = ["listen", "serving"]
