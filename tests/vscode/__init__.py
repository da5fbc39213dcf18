import pytest

pytest.register_assert_rewrite("tests.vscode.expected")
