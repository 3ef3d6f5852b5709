import pytest

from react_ui import InputError


def refused(code, naming=None):
    """Expects an InputError. `naming` is the thing at fault, which its message must point to."""
    return pytest.raises(InputError, match=naming, check=lambda error: error.code == code)
