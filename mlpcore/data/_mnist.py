"""A sample of MNIST. SOURCES.md in this directory gives its origin, licence and citation."""

from pathlib import Path

import numpy as np

from .._optional import require_data_file
from ._dataset import Data


def mnist() -> Data:
    """Load 5,000 handwritten digits from MNIST, 500 of each class, sorted by class.

    Returns
    -------
    Data
        `X` of shape (5000, 784). Each row is a 28×28 image, top row first, with intensities from 0 to 255.
    """
    with np.load(require_data_file(Path(__file__).with_name("mnist.npz"))) as archive:
        images, labels = archive["images"], archive["labels"]
    pixel_names = tuple(f"row {row}, column {column}" for row in range(1, 29) for column in range(1, 29))
    return Data(images.reshape(len(images), -1), labels.astype(int), pixel_names)
