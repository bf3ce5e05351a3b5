"""`video` and `colour`, on clips that FFmpeg's own program makes from known pixels."""

import colorsys
import functools
import json

import numpy as np
import pytest
from support.logs import table
from support.video import encode, ffmpeg, noise, run_clips

LOSSLESS = ("-c:v", "ffv1", "-pix_fmt", "bgr0")


@pytest.fixture
def run(cli, tmp_path):
    return functools.partial(run_clips, cli, tmp_path)


def matching(done, query):
    answers = map(json.loads, done.stdout.splitlines())
    return [answer["item"] for answer in answers if query in answer["matches"]]


def test_every_nth_frame_of_clips_of_mixed_size_and_rate(run, tmp_path):
    first = np.zeros((7, 32, 48, 3))
    first[3:, :16] = (0, 0, 255)
    encode(tmp_path / "a.mkv", first, *LOSSLESS)
    encode(tmp_path / "b.mp4", np.full((5, 20, 100, 3), (0, 0, 255)), "-c:v", "mpeg4", rate=25)
    rest = """every = 3
        [filters]
        sky = { colour = "blue", share = 0.9, y = [0, 0.5] }
        sea = { colour = "blue", share = 0.9, y = [0.5, 1] }
        late = { test = "seconds > 0.2" }
        [queries]
        sky = ["sky"]
        sea = ["sea"]
        late = ["late"]"""
    done = run(["a.mkv", "b.mp4"], rest)
    assert [matching(done, name) for name in ("sky", "sea", "late")] == [
        [1, 2, 3, 4],
        [3, 4],
        [1, 2],
    ]
    clips = table(tmp_path / "v.h5", "metrics/video/clips")
    found = [clips[name].tolist() for name in ("item", "width", "height", "rate")]
    assert found == [[0, 3], [48, 100], [32, 20], [10, 25]]


def test_the_share_agrees_with_colorsys(run, cli, tmp_path):
    frames = noise(3)
    encode(tmp_path / "a.mkv", frames, *LOSSLESS)
    rest = """[features.warm]
        colour = "any"
        hue = [300.01, 70.01]
        saturation = [0.3001, 0.9001]
        value = [0.25, 1]
        x = [0.25, 1]
        y = [0, 0.5]
        [filters]
        f = { test = "warm > 0.2" }
        [queries]
        q = ["f"]"""
    run(["a.mkv"], rest)
    cli("record", "v.toml", "-o", "trace.h5")
    expected = []
    for frame in frames:
        pixels = frame[:16, 12:].reshape(-1, 3) / 255
        h, s, v = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in pixels]).T
        warm = ((360 * h >= 300.01) | (360 * h <= 70.01)) & (s >= 0.3001) & (s <= 0.9001)
        expected.append(np.mean(warm & (v >= 0.25)))
    assert table(tmp_path / "trace.h5", "feature_values")["real"][:, 0].tolist() == expected


def test_a_clip_filmed_sideways_is_turned_upright_and_scaled(run, tmp_path):
    frames = np.zeros((2, 32, 48, 3))
    frames[:, :, :24] = (255, 0, 0)
    encode(tmp_path / "raw.mp4", frames, "-c:v", "mpeg4")
    ffmpeg("-display_rotation", -90, "-i", tmp_path / "raw.mp4", "-c", "copy", tmp_path / "a.mp4")
    rest = """max_side = 24
        [filters]
        top = { colour = "red", share = 0.9, y = [0, 0.5] }
        narrow = { test = "width == 16" }
        [queries]
        q = ["top", "narrow"]"""
    assert matching(run(["a.mp4"], rest), "q") == [0, 1]


def test_random_filters_have_the_papers_shape(run, tmp_path):
    encode(tmp_path / "a.mkv", noise(2), *LOSSLESS)
    run(["a.mkv"])
    edges = table(tmp_path / "v.h5", "edges")
    popularity = np.bincount(edges["filter"])
    assert (len(popularity), len(set(edges["query"]))) == (30, 50)
    assert popularity.min() >= 6


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mkv", LOSSLESS),
        ("a.avi", ("-c:v", "mpeg4")),
        ("a.mp4", ("-c:v", "mpeg4", "-movflags", "faststart")),
        ("a.y4m", ("-pix_fmt", "yuv420p")),
    ],
)
def test_a_clip_that_is_cut_short_is_refused(run, tmp_path, name, codec):
    clip = tmp_path / name
    encode(clip, noise(40), *codec)
    assert len(run([name]).stdout.splitlines()) == 40
    whole = clip.read_bytes()
    for size in (60, len(whole) * 95 // 100, len(whole) * 6 // 10):
        clip.write_bytes(whole[:size])
        assert "cut short" in run([name], status=2).stderr
    done = run([name], 'filters = 30\ndamaged = "warn"')
    assert 0 < len(done.stdout.splitlines()) < 40
    assert done.stderr.count("cut short") == 1


def test_other_files_are_refused(run, tmp_path):
    encode(tmp_path / "a.mkv", noise(2), *LOSSLESS)
    (tmp_path / "notes.txt").write_text("not a film\n" * 500)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mkv\n")
    (tmp_path / "empty.mp4").touch()
    for name in ("notes.txt", "list.mp4", "empty.mp4"):
        assert "is not a video" in run(["a.mkv", name], status=2).stderr
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", "-c:a", "flac", tmp_path / "sound.mkv")
    assert "has no video" in run(["sound.mkv"], status=2).stderr
