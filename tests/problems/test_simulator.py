import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import ndtr

from course_utils import Sky, simulate_sources
from course_utils.problems.sky import simulator

SLOPES = [-2.2, -1.2, -1 - 1e-12, -1, -1 + 1e-7]


def moment(A, n, k):
    return integrate.quad(lambda S: A * S ** (n + k), 1, 100)[0]


def overlap(lag, sigma=1.0):
    """∫ f₀(r) f_lag(r) dr, where fᵢ is row i's share of the light from r."""
    r, step = np.linspace(-15, 15, 30_001, retstep=True)
    f0, f1 = (ndtr((i + 1 - r) / sigma) - ndtr((i - r) / sigma) for i in (0, lag))
    return (f0 * f1).sum() * step


def pulls(x, A, n):
    """Mean, variance and neighbour covariance against Campbell's theorem, in standard errors."""
    mean, power = 1 + moment(A, n, 1) / 64**2, moment(A, n, 2) / 64**2
    d = x[:, 6:-6, 6:-6] - mean
    residuals = [
        d,
        d**2 - mean - power * overlap(0) ** 2,
        d[:, 1:] * d[:, :-1] - power * overlap(0) * overlap(1),
        d[:, :, 1:] * d[:, :, :-1] - power * overlap(0) * overlap(1),
        d[:, 1:, 1:] * d[:, :-1, :-1] - power * overlap(1) ** 2,
    ]
    return np.abs([r.mean() / stats.sem(r.mean((1, 2))) for r in residuals])


@pytest.mark.parametrize("n", SLOPES)
def test_counts_have_the_closed_form_moments(n):
    assert pulls(simulate_sources(np.full(2000, 200), n, rng=0), 200, n).max() < 4


def test_the_moments_notice_a_slightly_wrong_psf():
    x = simulate_sources(np.full(2000, 200), -1.2, rng=0, psf_sigma=1.04)
    assert pulls(x, 200, -1.2).max() > 6


@pytest.mark.parametrize("n", SLOPES)
def test_catalogue_follows_the_power_law(n):
    sky, rng = Sky(), np.random.default_rng(0)
    assert sky.mean_sources(200, n) == pytest.approx(moment(200, n, 0), rel=1e-10)
    N = [len(sky.draw_catalogue(200, n, rng).S) for _ in range(500)]
    assert abs(np.mean(N) - moment(200, n, 0)) < 4 * stats.sem(N)
    assert np.var(N) == pytest.approx(np.mean(N), rel=0.25)
    S, grid = sky.draw_catalogue(20_000, n, rng).S, np.geomspace(1, 100, 2000)
    for slope, fits in (n, True), (n + 0.1, False):
        cdf = integrate.cumulative_trapezoid(grid**slope, grid, initial=0)
        assert (stats.kstest(np.interp(S, grid, cdf / cdf[-1]), "uniform").pvalue > 1e-3) == fits


def test_photons_agree_with_the_rate_map_for_other_settings_and_at_the_edges():
    ramp = np.linspace(0.2, 2, 36).reshape(6, 6)
    sky = Sky(size=6, S_min=2, S_max=30, psf_sigma=0.6, background=ramp, exposure=ramp.T[::-1])
    rng = np.random.default_rng(0)
    mu = np.array([sky.rate_map(*sky.draw_catalogue(30, -1.5, rng)) for _ in range(4000)])
    for A, agrees in (30, True), (33, False):
        x = simulate_sources(np.full(20_000, A), -1.5, rng, sky=sky)
        pull = (x.mean(0) - mu.mean(0)) / np.hypot(stats.sem(x), stats.sem(mu))
        assert (np.abs(pull).max() < 4.5) == agrees


def test_landing_pixel_is_the_floor_of_a_normal_quantile():
    rng = np.random.default_rng(0)
    u = np.r_[rng.random(3000), 1e-12, 1 - 1e-12]
    for centre, sigma, one in zip(rng.uniform(0, 64, len(u)), rng.uniform(0.1, 30, len(u)), u):
        assert simulator.landing_pixel(centre, sigma, one) == np.floor(
            stats.norm.ppf(one, centre, sigma)
        )


def test_seeds(monkeypatch):
    A = np.full(200, 200)
    x = simulate_sources(A, rng=1)
    assert len(np.unique(x, axis=0)) == 200
    assert not np.array_equal(simulate_sources(), simulate_sources())
    for cores in 1, 5:
        monkeypatch.setattr(simulator, "cpu_count", lambda cores=cores: cores)
        assert np.array_equal(x, simulate_sources(A.tolist(), rng=np.random.default_rng(1)))


def test_shapes_and_an_empty_sky():
    assert simulate_sources().shape == (64, 64) and simulate_sources().dtype.kind == "i"
    assert simulate_sources([200], size=8).shape == (1, 8, 8)
    assert simulate_sources([]).shape == (0, 64, 64)
    assert not simulate_sources(0, background=0).any()
    assert (Sky().rate_map(*Sky().draw_catalogue(0, -1.2)) == 1).all()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"A": -1}, "negative"),
        ({"A": [200, np.nan]}, "A contains NaN"),
        ({"n": np.inf}, "n contains NaN"),
        ({"A": "200"}, "real numbers"),
        ({"A": [1, 2], "n": [-1, -1, -1]}, "shape"),
        ({"A": 1e12}, "sources"),
        ({"n": 500}, "sources"),
        ({"background": 1e9}, "photons"),
        ({"A": np.ones(3_000_000)}, "memory"),
        ({"psf_sigma": -1}, "psf_sigma"),
        ({"psf_sigma": 1e12}, "psf_sigma"),
        ({"S_min": 200}, "S_min"),
        ({"size": 2.5}, "size"),
        ({"background": -1}, "background"),
        ({"exposure": np.ones(3)}, "exposure"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        simulate_sources(**arguments)


def test_an_edit_to_the_model_reaches_the_compiled_simulator(tmp_path):
    def photons():
        code = "from course_utils import simulate_sources as f; print(f(rng=0, background=0).sum())"
        return int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))

    package = tmp_path / "course_utils"
    skipped = shutil.ignore_patterns("data", "__pycache__")
    shutil.copytree(Path(simulator.__file__).parents[2], package, ignore=skipped)
    before = photons()
    assert list(package.rglob("*.nbi")), "the test needs a cache to go stale"
    model = package / "problems/sky/model.py"
    source = model.read_text(encoding="utf-8")
    model.write_text(source.replace("return S_min * ", "return 10 * S_min * "), encoding="utf-8")
    assert photons() / before == pytest.approx(10, rel=0.3)
