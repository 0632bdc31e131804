"""Remake screenshot.svg: the default agent on a shipped sample, where it ends.

python docs/screenshot.py [SAMPLE]
"""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from atena_samples import SAMPLES
from atena_tui.app import AtenaApp
from atena_tui.desk.settings import Settings
from atena_tui.request import Request

SIZE = 150, 36
FONTS = "ui-monospace, Menlo, Consolas, DejaVu Sans Mono"


async def screenshot(path: Path) -> str:
    app = AtenaApp(Request((str(path),)), Settings(pace=0))
    async with app.run_test(size=SIZE) as pilot:
        while app.workbench is None or app.workbench.assistant.state != "done" or app.workers:
            await pilot.pause(0.1)
        await pilot.pause(1)
        app.finish()
        return app.export_screenshot(title=f"atena-tui {path.name}", simplify=True)


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "exploit"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_STATE_HOME=home, XDG_CONFIG_HOME=home)
        svg = asyncio.run(screenshot({sample.name: sample.path for sample in SAMPLES}[name]))
    # The picture should fetch no font from the web.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL).replace("Fira Code", FONTS)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    Path(__file__).with_suffix(".svg").write_text(svg, "utf-8")


if __name__ == "__main__":
    main()
