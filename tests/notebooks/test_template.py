"""Lecture 11 as a template: its runner, and the whole notebook on another simulator."""

from collections import Counter
from pathlib import Path

import joblib
import nbformat
import numpy as np
import pytest
import torch
from run_notebooks import run as run_notebook

from course_utils.display import progress

TEMPLATE = Path(__file__).parents[2] / "lectures" / "11_your_own_simulator.ipynb"
OTHER_PROBLEM = """
names = ["position", "speed"]
prior = torch.distributions.MultivariateNormal(torch.zeros(2), torch.eye(2))
x_obs = [0.0, 1.0, 2.0]

def simulator(theta, rng):
    if rng.random() < 0.05:
        raise OSError("the licence server is down")
    return rng.normal(theta[0] + theta[1] * np.arange(3), 0.5)
"""
EXACT = """
design = np.vander(np.arange(3), 2, increasing=True)
cov = np.linalg.inv(np.eye(2) + design.T @ design / 0.25)
pull = (draws.numpy().mean(0) - cov @ design.T @ x_obs / 0.25) / np.sqrt(cov.diagonal())
assert np.abs(pull).max() < 0.5
assert np.allclose(draws.numpy().std(0), np.sqrt(cov.diagonal()), rtol=0.25)
"""


def tagged(notebook, tag):
    return next(cell for cell in notebook.cells if tag in cell.metadata.get("tags", []))


@pytest.fixture
def names():
    """The runner and a simulator, defined outside any importable module, as in a notebook."""
    names = {
        "np": np,
        "torch": torch,
        "joblib": joblib,
        "Counter": Counter,
        "progress": progress,
        "__name__": "__main__",
    }
    exec(tagged(nbformat.read(TEMPLATE, 4), "runner").source + OTHER_PROBLEM, names)
    return names


def simulate(names, n_jobs):
    return names["run"](
        names["simulator"], torch.zeros(200, 2), np.random.default_rng(0), 3, n_jobs
    )


def test_spawned_workers_have_independent_seeds_and_survive_errors(names):
    serial, failures = simulate(names, 1)
    # loky starts each worker as a fresh interpreter, as the spawn start method does.
    with joblib.parallel_config(backend="loky"):
        torch.testing.assert_close(simulate(names, 2)[0], serial, equal_nan=True)
    worked = serial[serial.isfinite().all(1)]
    assert failures == {"OSError: the licence server is down": 200 - len(worked)}
    assert 150 < len(worked.unique(dim=0)) == len(worked) < 200


def test_a_simulator_that_always_fails_says_why(names):
    names["simulator"] = lambda theta, rng: [1, 2]
    with pytest.raises(RuntimeError, match="Every simulation failed.*size 2"):
        simulate(names, 1)


def test_the_dask_route_gives_the_same_simulations(names):
    distributed = pytest.importorskip(
        "dask.distributed", reason="Dask is optional, and not installed"
    )
    client = distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None)
    with client, joblib.parallel_config(backend="dask"):
        on_cluster, _ = simulate(names, -1)
    torch.testing.assert_close(on_cluster, simulate(names, 1)[0], equal_nan=True)


def test_replacing_one_cell_solves_another_problem(tmp_path):
    notebook = nbformat.read(TEMPLATE, 4)
    tagged(notebook, "your-problem").source = OTHER_PROBLEM
    notebook.cells.append(nbformat.v4.new_code_cell(EXACT))
    nbformat.write(notebook, path := tmp_path / "mine.ipynb")
    executed, _, _ = run_notebook(path)
    assert not [
        o for cell in executed.cells for o in cell.get("outputs", []) if o.get("name") == "stderr"
    ]
    assert list(tmp_path.iterdir()) == [path]
