"""data/fetch.py against a folder that stands in for the sources."""

import gzip
import io
import json
import os
import runpy
import subprocess
import sys
import tarfile

import pytest

HEADER = b"avgSpeed,TIMESTAMP,REPORT_ID\r\n"
AUGUST = b"50,2014-08-31T23:55:00,7\r\n"
STORIES = (
    b'<REUTERS NEWID="1"><TOPICS><D>money-fx</D></TOPICS><PLACES><D>usa</D></PLACES>'
    b"<PEOPLE><D>volcker</D></PEOPLE><TEXT><TITLE>Up</TITLE><BODY>&lt;A>\n rose&#3;</BODY></TEXT>"
    b'</REUTERS><REUTERS NEWID="2"><PLACES><D>uk</D></PLACES><TEXT>&#2;</TEXT></REUTERS>'
    b'<REUTERS NEWID="3"><PLACES><D>usa</D></PLACES><TEXT TYPE="UNPROC">raw</TEXT></REUTERS>'
)
RULES = rb"""
body __CHEAP /\bcheap\b/i  # a comment
header __SHOUT Subject =~ /^[[:upper:] ]+$/
header __DATED exists:Date
uri __LINK m{^http://www\.pills\.}
body __ASKED eval:check_something()
meta __LOUD __SHOUT || __LINK
meta OFFER __CHEAP && __LOUD && !__DATED
meta MANY (__CHEAP + __SHOUT + __LINK) > 1
meta NEEDS_CODE __CHEAP && __ASKED
if (version < 3.004000)
  meta OUTDATED __CHEAP
endif
"""
ARCHIVES = {
    "apache/spamassassin": {
        "rules/20_some.cf": RULES,
        "rulesrc/sandbox/more.cf": b"meta __dated_ __DATED\nmeta Offer __dated_\n",
        "t/data/rules/left_out.cf": b"meta OF_A_TEST __CHEAP\n",
    },
    "stdlib-js/datasets-spam-assassin": {
        "data/spam-1/1.txt": b"Subject: BUY NOW\n\nCheap, at www.pills.example\n",
        "data/spam-1/2.txt": b"Subject: hi\nContent-Type: text/html\n\nch<b>ea</b>p\n",
        "data/easy-ham-1/1.txt": b"Date: today\nSubject: =?utf-8?q?LUNCH?=\n\nNot cheaper\n",
        "data/easy-ham-1/1.json": b"{}",
    },
    "PVidyadhar/Detection-of-Fraud-apps-using-Sentiment-Analysis": {
        "aclImdb/train/pos/0_9.txt": b'So "good", really',
        "aclImdb/test/neg/0_1.txt": b"Left out",
    },
    "Gorov/DiverseFewShot_Amazon": {
        "Amazon_few_shot/toys.t4.dev": b"broke\t-1\n",
        "Amazon_few_shot/baby.t4.train": b"soft\t1\n",
        "Amazon_few_shot/baby.t2.train": b"left out\t1\n",
    },
    "maxogden/csv-spectrum": {"csvs/simple.csv": b"a\n1\n", "json/simple.json": b"[]"},
}


@pytest.fixture
def mirror(root, tmp_path):
    names = runpy.run_path(root / "data/fetch.py")
    city, tweets, corpus = (names[name] for name in ("CITYBENCH", "TWEETEVAL", "ENTITIES"))
    files = {
        f"{city}/dataset/MetaData/trafficMetaData.csv": b"extID,REPORT_ID\n1,7\n",
        f"{city}/streams/AarhusTrafficData7.stream": HEADER
        + AUGUST
        + b"9,2014-09-01T00:00:00,7\r\n",
        f"{tweets}/sentiment/val_text.txt": "one\u2028tweet \n".encode(),
        f"{tweets}/sentiment/val_labels.txt": b"2\n",
        f"{tweets}/sentiment/test_text.txt": b"rain, again\n",
        f"{tweets}/sentiment/test_labels.txt": b"0\n",
        f"{tweets}/emoji/train_text.txt": b"sun\n",
        **{f"{corpus}/{section}.conll": b"" for section in "befgh"},
        f"{corpus}/a.conll": b"in\tO\nOslo\tB-LOC\n\nhi\tO\n",
        **{f"{names['REUTERS']}/reut2-{number:03}.sgm": b"" for number in range(22)},
        f"{names['REUTERS']}/reut2-003-full.sgm": STORIES,
        f"{names['GOEMOTIONS']}/data/original/labels.txt": b"anger\njoy\nlove",
        f"{names['GOEMOTIONS']}/data/original/train.tsv": b'"So  ""good"""\t1,2\ta\nYes\t2\tb\n',
        **dict.fromkeys(names["CLIPS"].values(), b"clip"),
    }
    commits = {
        "apache/spamassassin": names["RULES_COMMIT"],
        "stdlib-js/datasets-spam-assassin": names["MAIL_COMMIT"],
    }
    for repository, members in ARCHIVES.items():
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, contents in members.items():
                member = tarfile.TarInfo(f"top/{name}")
                member.size = len(contents)
                archive.addfile(member, io.BytesIO(contents))
        files[f"{repository}/archive/{commits.get(repository, 'HEAD')}.tar.gz"] = packed.getvalue()
    for name, contents in files.items():
        (tmp_path / "mirror" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mirror" / name).write_bytes(contents)
    return tmp_path / "mirror"


def fetch(root, mirror, *sets):
    command = [sys.executable, root / "data/fetch.py", *sets, "--mirror", mirror.as_uri()]
    env = {**os.environ, "RIFFLE_DATA": str(mirror.parent / "data")}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_the_layout_that_experiments_expect(root, mirror, tmp_path):
    done = fetch(root, mirror)
    assert done.returncode == 0, done.stderr
    data = tmp_path / "data"
    found = {path.name: gzip.decompress(path.read_bytes()).decode() for path in data.glob("*/*.gz")}
    assert found.pop("spamassassin-outcomes.csv.gz")
    assert found == {
        "trafficData7.csv.gz": (HEADER + AUGUST).decode(),
        "tweets.csv.gz": 'text,label\none\u2028tweet,positive\n"rain, again",negative\n',
        "tweets-unlabelled.csv.gz": "text\nsun\n",
        "tweets-entities.csv.gz": "text,person,location,organization\nin Oslo,0,1,0\nhi,0,0,0\n",
        "imdb.csv.gz": 'text,label,rating\n"So ""good"", really",pos,9\n',
        "amazon.csv.gz": "text,label,domain\nsoft,pos,baby\nbroke,neg,toys\n",
        "reuters.csv.gz": "text,usa,money_fx\nUp <A> rose,1,1\nraw,1,0\n",
        "goemotions.csv.gz": 'text,love,joy\n"So ""good""",1,1\nYes,1,0\n',
    }
    assert len(list(data.glob("video/*"))) == 10
    assert (data / "csv-spectrum/csvs/simple.csv").read_text() == "a\n1\n"


def test_the_rules_and_their_outcomes(root, mirror, tmp_path):
    done = fetch(root, mirror, "rules")
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "data/rules"
    rules = json.loads((folder / "spamassassin-rules.json").read_text())
    assert [tuple(query.values()) for query in rules["queries"]] == [
        ("OFFER", ["and", "__CHEAP", ["or", "__SHOUT", "__LINK"], ["not", "__DATED"]], 1),
        ("MANY", ["atleast", 2, "__CHEAP", "__SHOUT", "__LINK"], 1),
        ("Offer_", "__DATED", 1),
    ]
    outcomes = gzip.decompress((folder / "spamassassin-outcomes.csv.gz").read_bytes())
    header, *rows = outcomes.decode().splitlines()
    assert header.split(",") == rules["predicates"] == ["__CHEAP", "__SHOUT", "__LINK", "__DATED"]
    assert sorted(rows) == ["0,1,0,1", "1,0,0,0", "1,1,1,0"]


def test_a_failure_leaves_no_partial_file_and_is_continued(root, mirror, tmp_path):
    labels = next(mirror.rglob("test_labels.txt"))
    labels.unlink()
    done = fetch(root, mirror)
    assert (done.returncode, "test_labels.txt" in done.stderr) == (1, True)
    assert not (tmp_path / "data/text/tweets.csv.gz").exists()
    labels.write_text("0\n")
    done = fetch(root, mirror)
    assert (done.returncode, "tweets.csv.gz" in done.stdout) == (0, True)
    assert "imdb" not in done.stdout


def test_an_experiment_without_its_data_names_the_command(cli, root, tmp_path):
    for folder in ("", str(tmp_path)):
        done = cli(
            "run", root / "experiments/filada/traffic.toml", env={"RIFFLE_DATA": folder}, status=2
        )
        assert "`make data`" in done.stderr
