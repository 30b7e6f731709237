# Loaded into every Python of the test command, by PYTHONPATH. It waits for pytest, and hooks that.
# PYTEST_PLUGINS would be simpler, but pytest dies of it when a script replaces PYTHONPATH.
# Any version of Python may load this file, so its syntax is old, and nothing of its own may raise.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def hook(config):
    from importlib.util import module_from_spec, spec_from_file_location

    spec = spec_from_file_location("lineage_pytest", HERE + "/lineage_pytest.py")
    plugin = module_from_spec(spec)
    spec.loader.exec_module(plugin)
    plugin.hook_pytest(config)


class PytestWatcher(object):
    """An import finder that lets the others find pytest's main module, and hooks that once it has loaded."""

    def find_spec(self, name, path=None, target=None):
        if name != "_pytest.config":
            return None
        from importlib.util import find_spec

        # A new list, since the import that called this is going through the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        spec = find_spec(name)
        execute = getattr(getattr(spec, "loader", None), "exec_module", None)

        def execute_and_hook(module):
            execute(module)
            try:
                if module.__name__ == name:
                    hook(module)
            except Exception:
                pass

        try:
            if execute:
                spec.loader.exec_module = execute_and_hook
        except AttributeError:
            pass
        return spec


sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, PytestWatcher())

# Load the sitecustomize that this one hides.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", this)
