"""A program: imports every module of the package named, and builds every model."""

import importlib
import pkgutil
import sys

package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
    importlib.import_module(module.name)
for name in package.types.__all__:
    declared = getattr(package.types, name)
    if isinstance(declared, type) and issubclass(declared, package.Model):
        declared.model_rebuild()
        assert declared.model_construct().to_dict() == {}, name
assert "sdkloom" not in sys.modules
