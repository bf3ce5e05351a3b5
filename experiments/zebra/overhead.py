"""Prints triage's own time as a share of DistilBERT's, both from one live run."""

import sys
from pathlib import Path

import riffle


def main() -> None:
    windows = riffle.run(Path(__file__).with_name("overhead.toml")).table("deadlines")
    own, model = windows["shedder_seconds"].sum(), windows["cost"].sum()
    answered, items = windows["answered"].sum(), windows["stop"].max()
    print(f"DistilBERT: {model:.2f} s on {answered} tweets")
    print(f"triage:     {own:.4f} s on those and the {items - answered} that it shed")
    print(
        f"ratio:      {own / items / (model / answered):.3%} for a tweet; {own / model:.3%} in all"
    )
    print(f"on time:    {(windows['overrun'] == 0).sum()} of {len(windows)} windows")


if __name__ == "__main__":
    try:
        main()
    except (riffle.InputError, riffle.RunError) as error:
        sys.exit(f"overhead: {error}")
