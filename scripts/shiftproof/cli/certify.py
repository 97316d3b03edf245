"""Train a linear classifier on TRAIN, and bound its error on the population of TEST.

Exits 0 if the bound is at most epsilon, 1 if it is not, and 2 on bad input.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

from shiftproof.errors import InputError
from shiftproof.tables import write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("train", type=Path, metavar="TRAIN", help="labelled rows: CSV, TSV, Parquet or xlsx")
    add("test", type=Path, metavar="TEST", help="rows to predict; labels in it are never read")
    add("--label", required=True, metavar="COLUMN", help="the column to predict, of two values")
    add("--epsilon", type=float, default=0.1, help="largest error bound to accept (default 0.1)")
    add("--delta", type=float, default=0.05, help="chance that the bound is wrong (default 0.05)")
    add("--noise-free", action="store_true", help="assume an exact halfspace, not a logistic model")
    add(
        "--audit",
        type=Path,
        metavar="FILE",
        help="a labelled random sample of the test population, for a bound that needs no model",
    )
    add(
        "--predictions",
        type=Path,
        metavar="OUT.csv",
        help="write each test row's prediction, and whether it is decided",
    )
    columns: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    add("--drop", **columns, help="leave this column out; may be repeated")
    add("--categorical", **columns, help="read this column as categories; may be repeated")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is unclear")
    add("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    out = args.predictions
    if out and out.is_dir():
        raise InputError(f"--predictions {out} is a folder; name a file")
    for path in (args.train, args.test, args.audit):
        if out and path and out.resolve() == path.resolve():
            raise InputError(f"--predictions would overwrite the input {path}")
    if args.audit and args.audit.resolve() == args.train.resolve():
        raise InputError("--audit needs rows of the test population, not the training file")

    from shiftproof.tds.certify.api import certify

    certificate = certify(
        args.train,
        args.test,
        args.label,
        epsilon=args.epsilon,
        delta=args.delta,
        noise_free=args.noise_free,
        audit=args.audit,
        drop=args.drop,
        categorical=args.categorical,
        decimal=args.decimal,
    )
    if out:
        columns = certificate.rows, certificate.predictions, certificate.decided
        rows = zip(*(column.tolist() for column in columns), strict=True)
        write_table(out, ({"row": i, "prediction": p, "decided": d} for i, p, d in rows))
    summary = certificate.summary()
    text = json.dumps(summary, indent=2) if args.json else _report(summary)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0 if certificate.verdict == "accept" else 1


def _report(result: dict[str, Any]) -> str:
    bound = math.ceil(result["error_bound"] * 1e4) / 1e4
    reason = result["reason"].removesuffix(f". To do better, {result['advice']}")
    lines = [
        ("Verdict", result["verdict"]),
        ("Error bound", f"{bound:g} (epsilon {result['epsilon']:g}, delta {result['delta']:g})"),
        ("Method", result["method"]),
        ("Assumption", result["assumption"]),
        ("Reason", reason),
        ("What helps", result["advice"]),
        (
            "Outside",
            f"{result['outside_share']:.1%} of the test rows lie outside the training data",
        ),
        *(("Note", note) for note in result["notes"]),
    ]
    return "\n".join(f"{name:<12} {text}" for name, text in lines if text)
