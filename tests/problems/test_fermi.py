"""The loader, against a loopback server and stand-in files. No test reaches the network."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from astropy_healpix import HEALPix

from course_utils.problems.sky import fermi

NAME = "fermidata_counts.npy"


@pytest.fixture
def served(tmp_path, monkeypatch):
    (folder := tmp_path / "served").mkdir()
    (folder / NAME).write_bytes(b"photons")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(fermi, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setitem(fermi.HASHES, NAME, hashlib.sha256(b"photons").hexdigest())
    monkeypatch.setattr(fermi.pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.delenv(fermi.VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()


def test_downloads_once(served):
    assert fermi.fetch(NAME).read_bytes() == b"photons"
    (served / NAME).unlink()
    assert fermi.fetch(NAME).read_bytes() == b"photons"


def test_a_corrupt_download_is_refused_and_not_kept(served):
    (served / NAME).write_bytes(b"phot")
    with pytest.raises(ValueError, match="SHA256"):
        fermi.fetch(NAME)
    assert NAME in fermi.missing_files()


def test_a_failed_download_says_which_files_to_put_where(served):
    (served / NAME).unlink()
    with pytest.raises(FileNotFoundError, match="template_dif.npy.*cache.*SBI_COURSE_FERMI"):
        fermi.fetch(NAME)


def test_a_named_folder_is_verified_and_never_written(served, monkeypatch):
    monkeypatch.setenv(fermi.VARIABLE, str(served))
    assert fermi.fetch(NAME) == served / NAME
    with pytest.raises(FileNotFoundError, match="without template_dif.npy"):
        fermi.fetch("template_dif.npy")
    (served / NAME).write_bytes(b"mine")
    with pytest.raises(ValueError, match="corrupt"):
        fermi.fetch(NAME)
    assert (served / NAME).read_bytes() == b"mine"


def test_neighbours_in_a_patch_are_neighbours_near_a_pole():
    xyz = np.stack(
        [fermi.cut_patches(axis) for axis in HEALPix(128).healpix_to_xyz(np.arange(12 * 128**2))]
    )
    for axis in 2, 3:
        assert np.degrees(np.linalg.norm(np.diff(xyz, axis=axis), axis=0)).max() < 0.8
    assert xyz[2, :4].min() > 0.65 and xyz[2, 4:].max() < -0.65


@pytest.mark.skipif(bool(fermi.missing_files()), reason="the Fermi maps are absent")
def test_the_real_patches_hold_the_known_photon_counts():
    assert fermi.fermi_patches().counts.sum((1, 2)).tolist() == [
        8342,
        8220,
        7750,
        8488,
        6618,
        6381,
        5871,
        6697,
    ]
