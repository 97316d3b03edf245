import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from shiftproof.data.own.dataset import linked
from shiftproof.data.prepare import prepare
from shiftproof.data.source import Source
from shiftproof.errors import InputError

ROWS = 400


@pytest.fixture
def frame():
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer_id": generator.permutation(ROWS) + 1000,
            "amount": generator.normal(50, 9, ROWS).round(3),
            "site": generator.choice(["north", "south", "east"], ROWS, p=[0.5, 0.3, 0.2]),
            "owner": generator.integers(60, size=ROWS),
            "day": pd.date_range("2020-01-01", periods=ROWS // 4).repeat(4),
            "outcome": np.where(np.arange(ROWS) % 8 == 0, "fraud", "fine"),
        }
    )


@pytest.fixture
def load(tmp_path):
    def prepared(frame, **options):
        frame.to_csv(tmp_path / "data.csv", index=False)
        return prepare(
            Source("own_table", str(tmp_path / "data.csv"), **{"label": "outcome"} | options)
        )

    return prepared


def test_the_rarer_class_is_the_minority_and_the_split_is_stratified(load, frame):
    data = load(frame)
    assert (data.about.minority, data.about.prevalence) == ("fraud", 1 / 8)
    assert np.bincount(data.y[data.test]).tolist() == [70, 10]
    assert any("customer_id" in note and "identifier" in note for note in data.about.notes)


def test_scaling_is_fitted_on_training_rows_only(load, frame):
    late = frame["day"] > "2020-03-20"
    frame.loc[late, "amount"] += 1000
    data = load(frame, time="day")
    assert (data.test == late).all()
    assert data.x[~data.test, 0].mean() == pytest.approx(0, abs=1e-5)
    assert data.x[~data.test, 0].std() == pytest.approx(1)


def test_duplicates_never_straddle_whatever_their_identifier_or_label(load, frame):
    copies = frame.assign(
        customer_id=frame["customer_id"] + 5000, outcome=frame["outcome"][::-1].values
    )
    data = load(pd.concat([frame, copies]))
    assert (data.test[:ROWS] == data.test[ROWS:]).all()


def test_an_entity_stays_on_one_side(load, frame):
    data = load(frame, entity="Owner")
    assert not set(frame["owner"][data.test]) & set(frame["owner"][~data.test])


def test_later_copies_of_training_rows_are_left_out_and_counted(load, frame):
    data = load(pd.concat([frame, frame[:7].assign(day=pd.Timestamp("2021-01-01"))]), time="day")
    assert len(data.y) == ROWS
    assert "7 test rows linked to training rows are left out." in data.about.notes


def test_groups_are_balanced_in_place_of_classes(load, frame):
    data = load(frame, group="site", minority_group="EAST")
    assert (data.group == (frame["site"] == "east")).all()
    assert (data.y == (frame["outcome"] == "fraud")).all()
    assert (data.about.majority, data.about.minority) == ("site: not east", "site: east")


def test_a_file_saved_another_way_gives_the_same_data(load, frame, tmp_path):
    text = frame.rename(columns=str.upper).to_csv(
        sep=";", decimal=",", index=False, lineterminator="\r\n"
    )
    (tmp_path / "saved.csv").write_bytes(("My export\r\n\r\n" + text).encode("utf-8-sig"))
    saved = prepare(Source("own_table", str(tmp_path / "saved.csv"), label="outcome"))
    assert saved.checksum == load(frame).checksum


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": None}, "label=COLUMN"),
        ({"label": "outcom"}, "did you mean 'outcome'"),
        ({"label": "amount"}, r"values, among them .* too many for classes"),
        ({"minority": "frod"}, "did you mean 'fraud'"),
        ({"entity": "outcome"}, "0 test rows"),
        ({"group": "OUTCOME"}, "name one column"),
    ],
)
def test_errors_name_the_cause(load, frame, options, message):
    with pytest.raises(InputError, match=message):
        load(frame, **options)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=8, max_size=12))
def test_links_are_the_transitive_closure(pairs):
    first, second = np.array(pairs).T
    near = (first[:, None] == first) | (second[:, None] == second)
    codes = linked(first, second)
    assert ((codes[:, None] == codes) == np.linalg.matrix_power(near, 12)).all()


def write_images(folder, counts):
    generator = np.random.default_rng(0)
    for name, count in counts.items():
        (folder / name).mkdir(parents=True)
        for index in range(count):
            pixels = generator.integers(256, size=(9, 12, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(folder / name / f"{index}.{'PNG' if index % 2 else 'jpg'}")
    return Source("own_images", str(folder), image_size=8)


def test_an_image_folder(tmp_path):
    source = write_images(tmp_path, {"ok": 20, "50%_a&b": 10})
    before = source.identity()
    (tmp_path / "ok" / ".DS_Store").write_text("hidden")
    assert source.identity() == before
    data = prepare(source)
    assert (data.x.shape, data.about.minority) == ((30, 8, 8, 3), "50%_a&b")
    assert data.mean == pytest.approx(data.x[~data.test].mean((0, 1, 2)))
    assert data.std == pytest.approx(data.x[~data.test].std((0, 1, 2)))
    (tmp_path / "ok" / "torn.png").write_text("no image")
    with pytest.raises(InputError, match=r"torn\.png cannot be read"):
        prepare(source)


def test_folders_named_train_and_test_are_a_split_and_not_classes(tmp_path):
    data = prepare(write_images(tmp_path, {"train/a": 9, "train/b": 6, "test/a": 3, "test/b": 2}))
    assert (data.available, data.test.sum(), data.about.minority) == ((9, 6), 5, "b")


def test_an_empty_class_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="'b' has 0"):
        prepare(write_images(tmp_path, {"a": 9, "b": 0}))


@pytest.mark.parametrize(
    ("shape", "stored"), [((3,), (3,)), ((6, 7), (6, 7, 1)), ((3, 6, 7), (6, 7, 3))]
)
def test_arrays(tmp_path, shape, stored):
    x, y = np.random.default_rng(0).normal(size=(60, *shape)), np.tile([-1, 1, 1], 20)
    np.savez(tmp_path / "a.npz", X=x, y=y, test=np.arange(60) >= 45)
    data = prepare(Source("own_arrays", str(tmp_path / "a.npz")))
    assert (data.x.shape[1:], data.available, data.about.minority) == (stored, (30, 15), "-1")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": np.ones((9, 2))}, "no array 'y'"),
        ({"x": np.ones((9, 2)), "y": np.arange(8)}, "but x has 9 rows"),
        ({"x": np.full((9, 2), np.inf), "y": np.arange(9)}, r"x\[0, 0\] is not a finite"),
        ({"x": np.ones((2, 600, 600)), "y": np.arange(2)}, "past the limit"),
        ({"x": np.array([{}]), "y": np.arange(1)}, "cannot be read"),
    ],
)
def test_bad_arrays(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        prepare(Source("own_arrays", str(tmp_path / "a.npz")))
