"""Reads logs with plain h5py, as an outside script would."""

import h5py
import numpy as np


def datasets(log):
    found = {}
    log.visititems(
        lambda name, node: found.update({name: node}) if isinstance(node, h5py.Dataset) else None
    )
    return found


def contents(path):
    """All that must be equal between equal runs: no provenance, and nothing marked as measured."""
    with h5py.File(path) as log:
        everything = {key: value for key, value in log.attrs.items() if key != "provenance"}
        for name, dataset in datasets(log).items():
            if not dataset.attrs.get("measured"):
                values = dataset[:]
                is_text = values.dtype == np.dtype("O")
                everything[name] = values.tolist() if is_text else values.tobytes()
    return everything


def table(path, name):
    with h5py.File(path) as log:
        return {column: dataset[:] for column, dataset in log[name].items()}
