# /// script
# requires-python = ">=3.11"
# dependencies = ["av", "numpy", "pillow"]
# ///
"""Draws the demo agent's video and rings its chime: uv run scripts/make_demo_media.py"""

import math
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

MEDIA = Path(__file__).parents[1] / "app/a2ui_gateway/demo/media"
WIDTH, HEIGHT, FRAMES, RATE = 1280, 560, 80, 32000
DARK = "#2a2140"


def dusk():
    colours = [(35, 42, 92), (138, 79, 138), (251, 159, 110)]
    heights = np.linspace(0, 2, HEIGHT)
    sky = np.stack([np.interp(heights, range(3), channel) for channel in zip(*colours, strict=True)], axis=1)
    picture = Image.fromarray(sky[:, None].repeat(WIDTH, axis=1).astype("uint8"))
    draw = ImageDraw.Draw(picture)
    for house in range(10):
        left, top = house * 128, 420 + house * 37 % 70
        draw.polygon(
            [(left, HEIGHT), (left, top), (left + 64, top - 36), (left + 128, top), (left + 128, HEIGHT)],
            DARK,
        )
        draw.rectangle([left + 52, top + 20, left + 76, top + 52], "#ffdc92")
    draw.line([(x, wire(x)) for x in range(0, WIDTH + 1, 16)], DARK, 4)
    return picture


def wire(x):
    return 50 + 80 * math.sin(math.pi * x / WIDTH)


def lanterns(background, phase):
    picture = background.copy()
    draw = ImageDraw.Draw(picture)
    for number, top in enumerate(range(160, WIDTH, 240)):
        x, y = top + 22 * math.sin(2 * math.pi * phase + number), wire(top) + 110
        draw.line([top, wire(top), x, y - 60], DARK, 4)
        draw.rounded_rectangle([x - 22, y - 68, x + 22, y + 68], 6, DARK)
        paper = ("#ff7a4d", "#ffa06b", "#ffd0a0") if number % 2 else ("#ffb83d", "#ffd277", "#ffedbd")
        for half, colour in zip((56, 38, 16), paper, strict=True):
            draw.ellipse([x - half, y - 60, x + half, y + 60], colour)
    return picture.reduce(2)


def chime():
    time = np.arange(3 * RATE) / RATE
    sound = np.zeros_like(time)
    for number, pitch in enumerate([784, 988, 1175, 1568]):
        age = np.maximum(time - 0.22 * number, 0)
        tone = np.sin(2 * np.pi * pitch * age) + 0.2 * np.sin(2 * np.pi * 2.76 * pitch * age)
        sound += 0.15 * tone * np.exp(-2.5 * age) * np.minimum(age * 300, 1)
    return sound.astype("float32")


with av.open(MEDIA / "lanterns.webm", "w") as file:
    stream = file.add_stream("libvpx-vp9", 20, {"crf": "42", "b": "0"}, width=WIDTH // 2, height=HEIGHT // 2)
    background = dusk()
    for frame in range(FRAMES):
        file.mux(stream.encode(av.VideoFrame.from_image(lanterns(background, frame / FRAMES))))
    file.mux(stream.encode())

with av.open(MEDIA / "chime.mp3", "w") as file:
    stream = file.add_stream("libmp3lame", RATE, layout="mono", bit_rate=32000)
    samples = av.AudioFrame.from_ndarray(chime()[None], "fltp", "mono")
    samples.sample_rate = RATE
    file.mux(stream.encode(samples))
    file.mux(stream.encode())
