import pytest

from niche_tui.common.spelling import as_flags


@pytest.fixture(autouse=True)
def as_in_the_shell():
    with as_flags():
        yield
