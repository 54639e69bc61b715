"""What Python imports before a script that `whitecap run` started. See `launch.py`."""

import importlib
import os
import sys

_HERE = os.path.dirname(__file__)
_PLACE = sys.path.index(_HERE)
# This copy of whitecap, even if the command found it only through its working directory.
sys.path[_PLACE] = os.path.normpath(os.path.join(_HERE, *[os.pardir] * 3))
importlib.import_module("whitecap")
del sys.path[_PLACE]
importlib.import_module("whitecap._accelerate.launch").prepare()

# On to the installation's own file of this name. Python overlooks the ImportError if there is none.
del sys.modules[__name__]
importlib.import_module(__name__)
