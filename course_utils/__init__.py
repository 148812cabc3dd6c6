"""Simulators, methods and plots for the course. docs/reference.md describes the public names.

    problems/   the simulators, with their data and exact answers
    methods/    ABC, NPE, NLE and NRE, with their training loop and sampler
    flows/      the densities that the lectures build
    inputs/     priors, scaling, and checks of θ and x: nothing that a student needs to read

Imports run down that list. __init__.pyi says where each public name lives, both to editors and
to the line below. It imports a name on first use, so nobody waits for PyTorch before they need it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
