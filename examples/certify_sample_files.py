"""Write train.csv, test.csv and audit.csv: simulated parts, of which the later ones run hotter."""

import numpy as np
import polars as pl


def parts(rows, temperature, rng):
    load, heat = rng.normal(50, 10, rows), rng.normal(temperature, 5, rows)
    fails = rng.logistic(size=rows) < (load - 55) + 2 * (heat - 60)
    return pl.DataFrame(
        {
            "load": load.round(2),
            "temperature": heat.round(2),
            "plant": rng.choice(["north", "south"], rows),
            "outcome": np.where(fails, "fails", "holds"),
        }
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    parts(10_000, 60, rng).write_csv("train.csv")
    parts(5_000, 64, rng).drop("outcome").write_csv("test.csv")
    parts(200, 64, rng).write_csv("audit.csv")
