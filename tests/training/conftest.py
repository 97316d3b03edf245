import pytest
import torch

from shiftproof.training.benchmark import noise_images
from shiftproof.training.tensors import Tensors


@pytest.fixture(scope="session")
def data():
    return Tensors(noise_images(50, 25, 8), torch.device("cpu"))
