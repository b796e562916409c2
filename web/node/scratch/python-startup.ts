/** Python imports this after its `.pth` files, so it can redirect what they have set up. */
export const siteCustomize = (originals: readonly string[], copy: string): string => `\
import os
import sys

ORIGINALS = ${JSON.stringify(originals)}
COPY = ${JSON.stringify(copy)}


def under(folder, path):
    return path == folder or path.startswith(folder + os.sep)


def repoint(path):
    for top in ORIGINALS:
        # An interpreter that lies in the project keeps its own library.
        if any(under(top, p) and under(p, path) for p in (sys.prefix, sys.base_prefix)):
            return path
        for spelling in (path, os.path.realpath(path)):
            if os.path.isabs(path) and under(top, spelling):
                return COPY + spelling[len(top):]
    return path


def repoint_all(table):
    for name, value in list(table.items()):
        table[name] = [repoint(p) for p in value] if isinstance(value, list) else repoint(str(value))


here = os.path.dirname(__file__)
sys.path[:] = [repoint(path) for path in sys.path if path != here]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        repoint_all(getattr(module, "MAPPING", {}))
        repoint_all(getattr(module, "NAMESPACES", {}))
for finder in sys.meta_path:
    repoint_all(getattr(finder, "_redirections", {}))

# This module hides any other of its name, which must still run.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = this
    if error.name != "sitecustomize":
        raise
`;
