"""Starts a mission on a running page, and writes docs/screenshot.png and docs/demo.gif.

./run &
.venv/bin/python benchmarks/pictures.py [URL] [--mission LABEL]
"""

import argparse
import io
import shutil
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

GIF_SIZE = (1024, 576)
LAST_FRAME_MILLISECONDS = 4000


class Film:
    """Frames keep their real timing, so the animation shows the model's true speed."""

    def __init__(self, page):
        self.page, self.shots, self.times = page, [], []

    def shoot(self, after_seconds):
        time.sleep(after_seconds)
        self.times.append(time.perf_counter())
        self.shots.append(self.page.screenshot())

    def save(self, path):
        frames = [Image.open(io.BytesIO(shot)).convert("RGB") for shot in self.shots]
        frames = [frame.resize(GIF_SIZE, Image.Resampling.LANCZOS) for frame in frames]
        palette = frames[-1].quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
        gaps = [1000 * (b - a) for a, b in zip(self.times, self.times[1:], strict=False)]
        durations = [*gaps, LAST_FRAME_MILLISECONDS]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("url", nargs="?", default="http://127.0.0.1:7860")
    parser.add_argument("--mission", default="Apply the policy")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent.parent / "docs")
    options = parser.parse_args()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(options.url)
        page.wait_for_selector("#model.ready", timeout=900_000)
        film = Film(page)
        film.shoot(0.3)
        time.sleep(1)
        page.locator(".missions button", has_text=options.mission).click()
        while not page.get_by_role("button", name="Replay").is_visible():
            film.shoot(0.35)
        film.shoot(0)
        time.sleep(1)
        for number in page.locator("#chat .answered [data-from]").all()[:1]:
            number.click()
        page.mouse.move(0, 0)
        film.shoot(0.2)
        browser.close()
    (options.folder / "screenshot.png").write_bytes(film.shots[-1])
    film.save(options.folder / "demo.gif")


if __name__ == "__main__":
    main()
