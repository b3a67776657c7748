"""A script that renders each SVG in this folder to a JPEG in images/.

Run it as `python -m images.sources.render`.
"""

import io
from pathlib import Path

import resvg_py
from PIL import Image

SOURCES = Path(__file__).parent
# This many pixels divide evenly into 3, 4 and 6 tiles.
SIDE = 768


def render(source: Path) -> Image.Image:
    """Render an SVG file to an RGB image that is `SIDE` pixels wide."""
    # The picture is drawn at double size and reduced, or its filters would leave jagged edges.
    png = resvg_py.svg_to_bytes(svg_path=str(source), width=2 * SIDE, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGB").reduce(2)


def main() -> None:
    for source in sorted(SOURCES.glob("*.svg")):
        target = SOURCES.parent / f"{source.stem}.jpg"
        render(source).save(target, quality=89, subsampling="4:4:4", optimize=True)
        print(f"{target.name}: {target.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
