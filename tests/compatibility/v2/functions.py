from pathlib import Path


def size(tags: list[list[int]]):
    with Path("calls.txt").open("a") as calls:
        print(len(tags), file=calls)
    return [len(own) for own in tags]
