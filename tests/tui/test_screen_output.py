import os
import pty

import pytest

from atena_tui.terminal import ScreenOutput


def test_drawing_on_a_terminal_that_has_gone_is_no_error():
    far_end, terminal = pty.openpty()
    with ScreenOutput(terminal, "w") as output:
        output.write(b"seen")
        assert os.read(far_end, 4) == b"seen"
        os.close(far_end)
        with pytest.raises(OSError, match="Input/output"):
            os.write(terminal, b"lost")
        assert output.write(b"lost") == 4
