import pytest


@pytest.fixture(autouse=True)
def steady_captions(monkeypatch):
    """Captions have their own tests; a change of wording should not change every snapshot."""

    def caption(display, *_):
        return f"A sentence about {len(display)} rows."

    monkeypatch.setattr("atena_models.exploration.exploration.caption", caption)
    monkeypatch.setattr("atena_tui.desk.desk.caption", caption)
