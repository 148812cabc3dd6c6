"""Simulate positron showers with Geant4 and write showers.npz.

Needs geant4-pybind and the Geant4 data sets, which the course itself does not:
see "Shipped files" in docs/contributing.md. Geant4 adds up the energies in C++, so no
Python runs during a shower and the time that is stored is Geant4's own.
"""

import argparse
import time
from pathlib import Path

import geant4_pybind as g4
import numpy as np
from tqdm import tqdm

LAYERS, LEAD, ARGON, SIDE = 80, 2.0, 4.0, 480.0  # mm, which is Geant4's unit of length
SECTION_ENDS = [90.0, 437.0, 480.0]
CELLS = [(3, 96), (12, 12), (12, 6)]
# Cells are merged into voxels that are narrow on the beam axis and wide where little arrives.
VOXEL_STARTS = [
    ([0], [0, 29, 35, 38, 40, *range(41, 56), 56, 58, 61, 67]),
    ([0, 4, 5, 6, 7, 8], [0, 4, 5, 6, 7, 8]),
    ([0, 6], [0, 3]),
]
OUTPUT = Path(__file__).parents[2] / "course_utils/problems/calorimeter/data/showers.npz"


def box(name: str, material: str, x: float, y: float, z: float) -> g4.G4LogicalVolume:
    substance = g4.G4NistManager.Instance().FindOrBuildMaterial(material)
    return g4.G4LogicalVolume(g4.G4Box(name, x / 2, y / 2, z / 2), substance, name)


class Calorimeter(g4.G4VUserDetectorConstruction):
    """Lead plates and argon gaps along z. Only the argon is read out."""

    def Construct(self) -> g4.G4VPhysicalVolume:
        world = box("world", "G4_Galactic", 2 * SIDE, 2 * SIDE, 2 * SIDE)
        self.cells: list[tuple[int, g4.G4LogicalVolume]] = []

        def place(volume: g4.G4LogicalVolume, front: float, back: float) -> None:
            centre = g4.G4ThreeVector(0, 0, (front + back - SIDE) / 2)
            g4.G4PVPlacement(None, centre, volume, volume.GetName(), world, False, 0)

        plate = box("plate", "G4_Pb", SIDE, SIDE, LEAD)
        for start in np.arange(LAYERS) * (LEAD + ARGON):
            front, back = start + LEAD, start + LEAD + ARGON
            place(plate, start, front)
            cuts = [front, *(z for z in SECTION_ENDS if front < z < back), back]
            for near, far in zip(cuts, cuts[1:], strict=False):
                place(self.gap(int(np.searchsorted(SECTION_ENDS, far)), far - near), near, far)
        return g4.G4PVPlacement(None, g4.G4ThreeVector(), world, "world", None, False, 0)

    def gap(self, section: int, depth: float) -> g4.G4LogicalVolume:
        nx, ny = CELLS[section]
        gap = box("gap", "G4_lAr", SIDE, SIDE, depth)
        row = box("row", "G4_lAr", SIDE / nx, SIDE, depth)
        cell = box("cell", "G4_lAr", SIDE / nx, SIDE / ny, depth)
        g4.G4PVReplica("row", row, gap, g4.kXAxis, nx, SIDE / nx)
        g4.G4PVReplica("cell", cell, row, g4.kYAxis, ny, SIDE / ny)
        self.cells.append((section, cell))
        return gap

    def ConstructSDandField(self) -> None:
        self.detectors = [g4.G4MultiFunctionalDetector(f"section{k}") for k in range(3)]
        for detector, (nx, ny) in zip(self.detectors, CELLS, strict=True):
            g4.G4SDManager.GetSDMpointer().AddNewDetector(detector)
            detector.RegisterPrimitive(g4.G4PSEnergyDeposit3D("energy", 1, nx, ny))
        for section, cell in self.cells:
            cell.SetSensitiveDetector(self.detectors[section])


class Beam(g4.G4VUserPrimaryGeneratorAction):
    """One positron an event, along the axis, from the front face."""

    def __init__(self, energies: np.ndarray) -> None:
        super().__init__()
        self.energies = energies
        self.gun = g4.G4ParticleGun(1)
        self.gun.SetParticleDefinition(g4.G4ParticleTable.GetParticleTable().FindParticle("e+"))
        self.gun.SetParticlePosition(g4.G4ThreeVector(0, 0, -SIDE / 2 - 1))
        self.gun.SetParticleMomentumDirection(g4.G4ThreeVector(0, 0, 1))

    def GeneratePrimaries(self, event: g4.G4Event) -> None:
        self.gun.SetParticleEnergy(float(self.energies[event.GetEventID()]) * g4.MeV)
        self.gun.GeneratePrimaryVertex(event)


class Readout(g4.G4UserEventAction):
    """Collects each event's voxel energies in MeV."""

    def __init__(self, showers: int) -> None:
        super().__init__()
        self.voxels: list[np.ndarray] = []
        self.seconds = 0.0
        self.bar = tqdm(total=showers, mininterval=5)

    def BeginOfEventAction(self, event: g4.G4Event) -> None:
        self.start = time.process_time()

    def EndOfEventAction(self, event: g4.G4Event) -> None:
        self.seconds += time.process_time() - self.start
        sections = []
        for k, (shape, (rows, columns)) in enumerate(zip(CELLS, VOXEL_STARTS, strict=True)):
            cells = np.zeros(shape)
            for index, energy in event.GetHCofThisEvent().GetHC(k):
                cells.flat[index] = energy / g4.MeV
            sections.append(np.add.reduceat(np.add.reduceat(cells, rows), columns, 1).ravel())
        self.voxels.append(np.concatenate(sections))
        self.bar.update()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--showers", type=int, default=20_000)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    args = parser.parse_args()

    incident = np.random.default_rng(0).uniform(1_000, 10_000, args.showers).astype(np.float32)
    manager = g4.G4RunManagerFactory.CreateRunManager(g4.G4RunManagerType.Serial)
    manager.SetUserInitialization(Calorimeter())
    manager.SetUserInitialization(g4.FTFP_BERT())
    readout = Readout(args.showers)
    manager.SetUserAction(Beam(incident))
    manager.SetUserAction(readout)
    manager.Initialize()
    manager.BeamOn(args.showers)

    edges = {
        f"{axis}_edges_{k}": SIDE * (np.array([*starts, cells]) / cells - 0.5)
        for k in range(3)
        for axis, starts, cells in zip("xy", VOXEL_STARTS[k], CELLS[k], strict=True)
    }
    seconds = readout.seconds / args.showers
    np.savez_compressed(
        args.output,
        incident=incident,
        voxels=np.array(readout.voxels, np.float32),
        seconds_per_shower=seconds,
        geant4_version=g4.G4Version,
        **edges,
    )
    print(f"{1e3 * seconds:.1f} ms a shower")


if __name__ == "__main__":
    main()
