"""Generated files against the disk: compare, publish, and the manifest."""

from sdkloom.output.compare import Difference, compare
from sdkloom.output.lock import locked
from sdkloom.output.manifest import MANIFEST, read_manifest
from sdkloom.output.publish import plan_changes
from sdkloom.output.transaction import Changes, commit, is_interrupted, recover
from sdkloom.plan.manifest import Manifest

__all__ = [
    "MANIFEST",
    "Changes",
    "Difference",
    "Manifest",
    "commit",
    "compare",
    "is_interrupted",
    "locked",
    "plan_changes",
    "read_manifest",
    "recover",
]
