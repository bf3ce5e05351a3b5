"""Every module here is a section of the report, found by listing this package. It defines

    TITLE   its heading
    ORDER   a number; sections appear from the least to the greatest

and one or both of these, which yield the blocks of riffle.report.blocks:

    def of_batch(runs: RunSet, options: Options) -> Iterator[Block]   the runs together
    def of_run(log: Log, options: Options) -> Iterator[Block]       one run, perhaps a partial one

`of_batch` is given RunSet.comparable, so that no flagged run reaches a table or a figure, unless
the module sets ALL_RUNS. A section that yields nothing is left out.
"""
