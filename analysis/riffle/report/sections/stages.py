"""Cost over time, by stage, and by the plugin that asked for probes."""

from collections.abc import Iterator

from riffle import costs, plots
from riffle.export import number
from riffle.log import Log
from riffle.plots._facets import MOST_PANELS
from riffle.report import cells
from riffle.report.blocks import Block, Options, Plot, Table, Text
from riffle.run_set import RunSet

TITLE = "Cost over time"
ORDER = 30
ROLES = ("orderer", "updater")


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    summary = runs.summary()
    if not summary["items"].any():
        return
    caption = "Cost in each window, as the mean over seeds."
    caption += cells.first_settings(MOST_PANELS, summary, runs.setting_axes)
    yield Plot("cost-over-time", plots.mean_cost_over_time(runs), caption)

    headings = {stage: stage.capitalize() for stage in costs.STAGES}
    headings |= {f"{role}_probe_cost": f"{role.capitalize()}'s probes" for role in ROLES}
    headings["calibration_cost"] = "Calibration"
    measures = [measure for measure in headings if (summary[measure] > 0).any()]
    if measures:
        data = cells.by_setting(
            cells.means(summary, measures, [*runs.setting_axes, "strategy"]), runs
        )
        shown = cells.labels(data, runs, runs.setting_axes).assign(
            **{headings[m]: cells.with_interval(data[m], data[f"{m}_high"]) for m in measures}
        )
        caption = "Cost for an item, by stage and by purpose. Purposes are over the whole stream."
        yield Table("stages", shown, caption, data)


def of_run(log: Log, options: Options) -> Iterator[Block]:
    curve = costs.cost_curve(log)
    if curve.items == 0:
        return
    probes = costs.probes_by_plugin(log).query("total > 0")
    asked = zip(probes["plugin"], probes["probe_cost"], strict=True)
    shares = " and ".join(f"{number(cost)} for the probes of {plugin}" for plugin, cost in asked)
    cost = f"{number(curve.mean(0, curve.items))} {log.cost_unit}".strip()
    yield Text(f"An item cost {cost}" + (f", with {shares}." if shares else ", with no probes."))
    caption = "Cost over time. Any marks beneath it are the true changes and the signals raised."
    yield Plot("cost-over-time", plots.cost_over_time(log, options.horizon), caption)

    stages = costs.by_stage(log).query("stop > start")
    if not stages.empty:
        caption = "Cost for an item before, during and after the changes."
        if not stages["exact"].all():
            caption += " A window that spans two stages is shared between them pro rata."
        shown = stages.drop(columns="exact").rename(columns=str.capitalize)
        yield Table("stages", shown, caption, stages)
