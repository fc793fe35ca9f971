"""Pickled estimators and their samples, from the command line."""

import json
import pickle
import sys

import joblib
import numpy as np
import onnx
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import onnxferry
from operators.estimator_cases import DATA
from support.built import command, execute
from support.runtime import load_session

X, LABELS = DATA["multiclass"](np.random.default_rng(0))
FRAME, BOUGHT = DATA["frame"](np.random.default_rng(0))
FRAME = FRAME[["age", "income", "city"]].replace("Lima", 'Lima; "old", town')
COLUMNS = ColumnTransformer(
    [("n", StandardScaler(), ["age", "income"]), ("c", OneHotEncoder(), ["city"])]
)
ON_FRAMES = make_pipeline(COLUMNS, LogisticRegression()).fit(FRAME, BOUGHT)
ON_ARRAYS = RandomForestClassifier(3, random_state=0).fit(X, LABELS)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def script(*arguments, **options):
    return execute(sys.executable, "-m", "onnxferry", *arguments, **options)


def exported(model, sample, **options):
    """The file's bytes, if the model took every row of the sample."""
    result = onnxferry.export(model, "out.onnx", sample=sample, **options)
    assert "rejects part of the sample" not in str(result.report)
    return result.path.read_bytes()


def test_export_check_and_inspect():
    joblib.dump(ON_ARRAYS, "forest.joblib", compress=3)
    np.save("x.npy", X)
    options = ["--output", "predict_proba", "--dtype", "float32", "--no-ml-domain"]
    assert "passed" in script("export", "forest.joblib", "--sample", "x.npy", *options).stdout
    assert [opset.domain for opset in onnx.load("forest.onnx").opset_import] == [""]
    (actual,) = load_session("forest.onnx").run(None, {"X": X.astype("f")})
    np.testing.assert_allclose(actual, ON_ARRAYS.predict_proba(X), atol=1e-12)

    onnxferry.check("forest.joblib", "forest.onnx", sample="x.npy")
    joblib.dump(RandomForestClassifier(3, random_state=1).fit(X, LABELS), "other.pkl")
    script("check", "other.pkl", "forest.onnx", "--sample", "x.npy", status=1)
    report = json.loads(script("inspect", "forest.joblib", "--sample", "x.npy", "--json").stdout)
    assert [output["name"] for output in report["outputs"]] == ["predict", "predict_proba"]


def test_the_schema_has_the_new_names():
    joblib.dump(ON_ARRAYS, "forest.joblib")
    np.save("x.npy", X)
    script("export", "forest.joblib", "--sample", "x.npy", "--rename", "X=rows")
    schema = load_session("forest.onnx").get_modelmeta().custom_metadata_map["input_schema"]
    assert json.loads(schema)[0]["name"] == "rows"


def test_the_plain_binary_says_what_to_do():
    joblib.dump(ON_ARRAYS, "forest.joblib")
    assert "python -m onnxferry" in command("export", "forest.joblib", status=2).stderr


def test_a_pickle_needs_a_sample():
    assert "give one --sample" in script("export", "forest.joblib", status=2).stderr


def test_the_pickle_is_never_replaced():
    joblib.dump(ON_ARRAYS, "forest.joblib")
    with pytest.raises(onnxferry.BadInputError, match="write to another"):
        onnxferry.export("forest.joblib", "forest.joblib", sample=X)


class LeavesATrace:
    def __reduce__(self):
        return open, ("unpickled", "w")


def test_only_a_file_that_is_named_as_a_pickle_is_unpickled(tmp_path):
    (tmp_path / "folder").mkdir()
    for name in ("net-0000.params", "folder/model.pkl", "model.pkl", "x.npy"):
        (tmp_path / name).write_bytes(pickle.dumps(LeavesATrace()))
    np.savez("x.npz", np.array([LeavesATrace()]))
    attempts = [(name, X) for name in ("net-0000.params", "folder", "model")]
    attempts += [(ON_ARRAYS, name) for name in ("x.npy", "x.npz", "model.pkl")]
    for model, sample in attempts:
        with pytest.raises(onnxferry.BadInputError):
            onnxferry.export(model, sample=sample)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({}), "holds a dict"),
        (pickle.dumps(ON_ARRAYS)[:200], "damaged"),
        (b"cno_such_package\nModel\n.", "no_such_package"),
    ],
    ids=["dict", "cut", "package"],
)
def test_bad_pickle(tmp_path, content, message):
    (tmp_path / "model.pkl").write_bytes(content)
    with pytest.raises(onnxferry.BadInputError, match=message):
        onnxferry.export("model.pkl", sample=X)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": True},
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": ";", "decimal": ","},
        {"sep": "\t"},
        {"quoting": 1},
    ],
    ids=str,
)
def test_csv_as_spreadsheets_save_it(options):
    FRAME.assign(bought=BOUGHT).iloc[:, ::-1].to_csv("x.csv", **{"index": False} | options)
    with open("x.csv", "a") as stream:
        stream.write(options.get("sep", ",") * 3 + "\n")
    assert exported(ON_FRAMES, "x.csv") == exported(ON_FRAMES, FRAME.astype({"age": float}))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("age", "dtype"), [("21", "float64"), ("21.0", "float64"), (str(2**53 + 1), "int64")]
)
def test_numbers_in_csv_are_floats_unless_that_rounds_them(tmp_path, age, dtype):
    (tmp_path / "x.csv").write_text(f"age,income,city\n{age},1.5,Oslo\n")
    assert onnxferry.inspect(ON_FRAMES, sample="x.csv").inputs[0].dtype == dtype


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"age,income,city\n", "no rows"),
        (b"sep=|\r\nage|income|city\r\n20|1|\r\n", r"columns \['city'\] are empty"),
        (b"age,city\n20,Oslo\n", r"lacks the columns \['income'\]"),
        (b'age,income,city\n20,"1,234.5",Oslo\n', "formatted number '1,234.5'"),
        (
            b"age,income,city\n20,1,Oslo\n21,none,Oslo\n",
            "could not convert string to float: 'none'",
        ),
        ("age,income,city\n20,1,Zürich\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_bad_csv(tmp_path, content, message):
    (tmp_path / "x.csv").write_bytes(content)
    with pytest.raises(onnxferry.BadInputError, match=message):
        onnxferry.export(ON_FRAMES, sample="x.csv")


def test_named_columns_in_other_formats():
    FRAME.to_parquet("x.parquet")
    np.savez("x.npz", **{name: np.array(FRAME[name].tolist()) for name in FRAME})
    expected = exported(ON_FRAMES, FRAME)
    assert exported(ON_FRAMES, "x.parquet") == exported(ON_FRAMES, "x.npz") == expected


def test_a_matrix_in_each_format():
    np.savetxt("bare.csv", X.round(), "%d", ",")
    np.savetxt("headed.csv", X, delimiter=",", header="a,b,c,d,e", comments="")
    np.savez("x.npz", X)
    sparse.save_npz("sparse.npz", sparse.csr_matrix(X))
    expected = exported(ON_ARRAYS, X)
    for name in ("bare.csv", "headed.csv", "x.npz", "sparse.npz"):
        assert exported(ON_ARRAYS, name) == expected


def test_one_column_of_text(tmp_path):
    texts = ["The ferry sails; we wait", "at noon, it's late"]
    (tmp_path / "x.csv").write_text(f'text\n{texts[0]}\n"{texts[1]}"\n')
    model = CountVectorizer().fit(texts)
    assert exported(model, "x.csv") == exported(model, texts)
