"""One self-contained HTML page about a run or a batch. Its sections are in `sections`."""
