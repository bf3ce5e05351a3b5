"""`video` shows a clip as a player does, and tells a whole clip from one that is cut short."""

import itertools
import json
import subprocess

import numpy as np
import pytest
from support.video import encode, ffmpeg, noise, run_clips

H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")
# One red patch beside a corner lies elsewhere in each of the eight orientations.
PATCHES = list(itertools.product(range(4), repeat=2))
MARKED = np.zeros((3, 32, 64, 3))
MARKED[:, :8, 16:32] = (255, 0, 0)
ORIENTATIONS = list(itertools.product((0, 90, 180, 270), (False, True)))


def shown(turn, mirror):
    """The patch's row and column after an anticlockwise turn and then a mirror, and the width."""
    picture = np.rot90(MARKED[0, :, :, 0], turn // 90)
    picture = np.fliplr(picture) if mirror else picture
    height, width = picture.shape
    return (*np.argwhere(picture[:: height // 4, :: width // 4])[0], width)


def seen(cli, folder, names, every=1):
    """The same, of each item."""
    sides = [[i / 4, (i + 1) / 4] for i in range(4)]
    tests = {
        f"p{y}{x}": f'colour = "red", share = 0.5, y = {sides[y]}, x = {sides[x]}'
        for y, x in PATCHES
    } | {"wide": 'test = "width == 64"'}
    rest = [f"every = {every}", "[filters]", *(f"{n} = {{ {test} }}" for n, test in tests.items())]
    rest += ["[queries]", *(f'{name} = ["{name}"]' for name in tests)]
    lines = run_clips(cli, folder, names, "\n".join(rest)).stdout.splitlines()
    matches = [sorted(json.loads(line)["matches"]) for line in lines]
    return [(int(m[0][1]), int(m[0][2]), 64 if "wide" in m else 32) for m in matches]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_eight_orientations_of_a_container(cli, tmp_path, suffix):
    encode(tmp_path / "raw.mp4", MARKED[:1], *H264)
    inputs, outputs, names = [], [], []
    for i, (turn, mirror) in enumerate(ORIENTATIONS):
        names.append(f"{i}.{suffix}")
        inputs += ["-display_rotation", turn, *["-display_hflip"] * mirror, "-i", "raw.mp4"]
        outputs += ["-map", i, "-c", "copy", names[-1]]
    ffmpeg(*inputs, *outputs, cwd=tmp_path)
    assert seen(cli, tmp_path, names) == [shown(*each) for each in ORIENTATIONS]


def test_a_stream_may_change_its_orientation(cli, tmp_path):
    encode(tmp_path / "raw.h264", MARKED, *H264)
    outputs = []
    for i, (turn, mirror) in enumerate(ORIENTATIONS):
        # H.264 mirrors first, so the same picture takes the opposite turn.
        angle = (-turn if mirror else turn) % 360
        message = f"display_orientation=insert:rotate={angle}" + ":flip=horizontal" * mirror
        outputs += ["-c", "copy", "-bsf:v", f"h264_metadata={message}", f"{i}.h264"]
    ffmpeg("-i", "raw.h264", *outputs, cwd=tmp_path)
    parts = [(tmp_path / f"{name}.h264").read_bytes() for name in [*range(8), "raw"]]
    (tmp_path / "all.h264").write_bytes(b"".join(parts))
    expected = [shown(*each) for each in [*ORIENTATIONS, (0, False)] for _ in MARKED]
    assert seen(cli, tmp_path, ["all.h264"], every=2) == expected[::2]


def test_the_streams_orientation_overrules_the_containers(cli, tmp_path):
    message = "h264_metadata=display_orientation=insert:flip=vertical"
    encode(tmp_path / "raw.mp4", MARKED, *H264, "-bsf:v", message)
    ffmpeg("-display_rotation", 90, "-i", "raw.mp4", "-c", "copy", "a.mp4", cwd=tmp_path)
    assert seen(cli, tmp_path, ["a.mp4"]) == [shown(180, True)] * 3


def count_items(cli, folder, names):
    return len(run_clips(cli, folder, names).stdout.splitlines())


HELD = ("-bsf:v", r"setts=duration=if(eq(N\,9)\,5/TB\,DURATION)")
SLOW = ("-vf", "setpts=4*N/TB", "-r", 0.25)
SOUND = ("-map", "0:v", "-map", "1:a")
WHOLE = {
    "last-frame-held": (HELD, "avi asf flv mkv mov"),
    "a-frame-every-four-seconds": (SLOW, "avi asf flv mkv mp4"),
    "variable-rate": (("-vf", "setpts=N*N/5/TB", "-fps_mode", "vfr"), "avi asf flv mkv mp4"),
    "late-start": (("-output_ts_offset", 10), "asf flv mkv mp4"),
    "longer-sound": (SOUND, "avi asf flv mkv mp4"),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_a_whole_clip_is_read_whatever_its_duration(cli, tmp_path, kind):
    options, suffixes = WHOLE[kind]
    names = [f"a.{suffix}" for suffix in suffixes.split()]
    sources = ["-f", "lavfi", "-i", "testsrc=s=32x32:r=5:d=2", "-f", "lavfi", "-i", "sine=d=5"]
    streams = () if options is SOUND else ("-an",)
    outputs = [(*options, *streams, "-c:v", "flv" if "flv" in n else "mpeg4", n) for n in names]
    ffmpeg(*sources, *itertools.chain(*outputs), cwd=tmp_path)
    assert count_items(cli, tmp_path, names) == 10 * len(names)


def test_an_edit_list_hides_frames(cli, tmp_path):
    encode(tmp_path / "raw.mp4", noise(40), *H264)
    ffmpeg("-ss", 2.5, "-i", "raw.mp4", "-c", "copy", "a.mp4", cwd=tmp_path)
    assert count_items(cli, tmp_path, ["a.mp4"]) == 15


@pytest.mark.parametrize(("form", "codec"), [("avi", "mpeg4"), ("ivf", "libvpx"), ("flv", "flv")])
def test_a_clip_written_to_a_pipe_states_no_length(cli, tmp_path, form, codec):
    with (tmp_path / "a").open("wb") as file:
        encode("pipe:", noise(5), "-c:v", codec, "-t", 60, "-f", form, stdout=file)
    assert count_items(cli, tmp_path, ["a"]) == 5


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avi", "-c:v mpeg4"),
        ("a.asf", "-c:v mpeg4"),
        ("a.flv", "-c:v flv"),
        ("a.ivf", "-c:v libvpx"),
        ("a.mkv", "-c:v mpeg4"),
        ("a.mp4", "-c:v mpeg4 -movflags faststart"),
        ("parts.mp4", "-c:v mpeg4 -g 5 -movflags dash+global_sidx+frag_keyframe"),
    ],
)
def test_a_cut_between_two_frames_is_refused(cli, tmp_path, name, options):
    clip = tmp_path / name
    encode(clip, noise(40), *options.split())
    assert count_items(cli, tmp_path, [name]) == 40
    probe = ["ffprobe", "-v", "error", "-show_entries", "packet=pos", "-of", "json", clip]
    packets = json.loads(subprocess.run(probe, capture_output=True, check=True).stdout)["packets"]
    whole = clip.read_bytes()
    if name == "parts.mp4":
        end = whole.rindex(b"moof", 0, int(packets[20]["pos"])) - 4
    else:
        end = int(packets[36]["pos"]) - 8 * (name == "a.avi")  # a chunk's header
    clip.write_bytes(whole[:end])
    assert "cut short" in run_clips(cli, tmp_path, [name], status=2).stderr
