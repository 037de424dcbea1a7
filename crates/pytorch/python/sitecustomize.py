"""Python imports this as it starts under `rocready mock`. It then runs any module of this name that it hides."""

import importlib.machinery
import importlib.util
import os
import sys

import rocready_mock

rocready_mock.install()

_others = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(os.path.abspath(__file__))]
_hidden = importlib.machinery.PathFinder.find_spec(__name__, _others)
if _hidden and _hidden.loader:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
