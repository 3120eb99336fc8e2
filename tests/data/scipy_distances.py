"""Writes scipy_distances.csv: two small matrices, and SciPy's distances between their rows."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

generator = np.random.default_rng(1)
# Halves give ties and zeros.
x, y = (np.round(3 * generator.normal(size=(rows, 5))) / 2 for rows in (9, 4))
tables: dict[str, Any] = {
    "x": x,
    "y": y,
    "euclidean": cdist(x, y),
    "squaredeuclidean": cdist(x, y, "sqeuclidean"),
    "seuclidean": cdist(x, y, "seuclidean", V=x.var(0, ddof=1)),
    "mahalanobis": cdist(x, y, "mahalanobis", VI=np.linalg.inv(np.cov(x.T))),
    "cityblock": cdist(x, y, "cityblock"),
    "minkowski": cdist(x, y, "minkowski", p=2.5),
    "chebychev": cdist(x, y, "chebyshev"),
    "cosine": cdist(x, y, "cosine"),
    "correlation": cdist(x, y, "correlation"),
    "spearman": cdist(rankdata(x, axis=1), rankdata(y, axis=1), "correlation"),
    "hamming": cdist(x, y, "hamming"),
    # SciPy's takes only truth values.
    "jaccard": cdist(x > 0, y > 0, "jaccard"),
}
lines = (",".join([name, *(f"{value:.15g}" for value in table.T.flat)]) for name, table in tables.items())
Path(__file__).with_suffix(".csv").write_text("\n".join(lines) + "\n")
