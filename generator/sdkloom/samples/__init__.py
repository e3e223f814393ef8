"""Values for the IR's types: making one that fits, and saying why one does not."""

from sdkloom.samples.checking import Checker, Mismatch
from sdkloom.samples.synthesis import Sampler

__all__ = ["Checker", "Mismatch", "Sampler"]
