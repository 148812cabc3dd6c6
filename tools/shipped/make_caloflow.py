"""Train the shipped CaloFlow on the Geant4 showers, and write caloflow.pt."""

import torch

from course_utils.problems.calorimeter.caloflow import SHIPPED_SIZE, CaloFlow
from course_utils.problems.calorimeter.showers import DATA, geant4_showers

if __name__ == "__main__":
    model = CaloFlow(geant4_showers()[0], **SHIPPED_SIZE, rng=0).fit(steps=12_000)
    torch.save(model.state_dict(), DATA / "caloflow.pt")
