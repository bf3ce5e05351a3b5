"""Makes clips from known pixels with FFmpeg's own program, and runs experiments on them."""

import json
import subprocess

import numpy as np


def ffmpeg(*arguments, **options):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True, **options)


def encode(path, frames, *codec, rate=10, **options):
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    source = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", rate, "-i", "-")
    ffmpeg(*source, *codec, path, input=frames.astype(np.uint8).tobytes(), **options)


def noise(count, height=32, width=48):
    return np.random.default_rng(1).integers(0, 256, (count, height, width, 3))


def run_clips(cli, folder, paths, rest="filters = 30", status=0):
    head = f'[workload]\nplugin = "video"\npaths = {json.dumps(paths)}\n'
    (folder / "v.toml").write_text(head + rest)
    return cli("run", "v.toml", "--force", "--answers", "-", status=status)
