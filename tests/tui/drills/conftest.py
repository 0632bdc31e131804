import pytest

from tests.tui.drills.making import office_drill
from tests.tui.driver import scripted


@pytest.fixture(autouse=True)
def scripted_agent(monkeypatch):
    monkeypatch.setattr("atena_tui.drills.sitting.find_agent", lambda _: scripted())


@pytest.fixture
def drill(tmp_path):
    return office_drill(tmp_path)
