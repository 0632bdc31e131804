import pytest

from atena_tui.cli import app
from tests.tui.terminal import Terminal

LOG = "src_ip,dst_ip\n10.0.0.1,10.0.0.2\n10.0.0.3,10.0.0.2\n"


@pytest.fixture
def terminal():
    started = []

    def start(*arguments, **streams):
        started.append(Terminal(*arguments, **streams))
        return started[-1]

    yield start
    for one in started:
        one.process.kill()
        one.process.wait()
        one.hang_up()


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    return tmp_path / "log.csv"


@pytest.fixture
def run(capsys):
    def command(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr()

    return command
