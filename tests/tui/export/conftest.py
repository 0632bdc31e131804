import pytest

from tests.tui.export.subjects import subject_of
from tests.wireshark import awkward_capture


@pytest.fixture(scope="session")
def capture(tmp_path_factory):
    return awkward_capture(tmp_path_factory.mktemp("capture"))


@pytest.fixture
def subject(capture):
    return subject_of(capture, "filter host == 10.0.0.2", "group protocol", "back", "where tcp")
