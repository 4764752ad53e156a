"""A result saved as a folder, and opened again."""

import json
from uuid import UUID

import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.result_queries import query_result
from tests.store.writing import Large


def analysed(ids=("z", "a", "007", "b")):
    z, a, bond, b = ids
    edges = pd.DataFrame(
        {"source": [z, a, bond, bond], "target": [a, bond, z, b], "amount": [1.5, 2, 9000, 4]}
    )
    graph = ga.Graph.from_pandas(edges, weight="amount")
    return ga.Analysis(methods=[Large(), "grammar"]).fit(graph).result_


@pytest.mark.parametrize("ids", [("z", "a", "007", "b"), (2**60 + 1, 2**60, 7, -1)])
def test_a_folder_gives_back_the_result(tmp_path, ids):
    result = analysed(ids)
    result.save(tmp_path)
    loaded = ga.Result.load(tmp_path)

    assert pd.read_parquet(tmp_path / "nodes.parquet")["id"].tolist() == sorted(ids)
    pd.testing.assert_frame_equal(loaded.nodes, result.nodes, check_dtype=False)
    assert loaded.tables.keys() == result.tables.keys()
    assert loaded.cases["members"].tolist() == [sorted([ids[0], ids[2]])]
    assert (loaded.method, loaded.parameters) == ("analyze", result.parameters)
    assert str(loaded.explain(ids[2])) == str(result.explain(ids[2]))
    [edge] = query_result(loaded, "case", {"id": result.cases.index[0]}).to_dict("records")
    assert (edge["source"], edge["target"], edge["weight"]) == (ids[2], ids[0], 9000)


@pytest.mark.parametrize(
    "ids", [[(0, 1), (1, 1), (2, 0), (2, 2)], [1, "a", "b", 4], [UUID(int=i) for i in range(4)]]
)
def test_other_ids_come_back_as_text(tmp_path, ids):
    analysed(ids).save(tmp_path, "csv")
    loaded, texts = ga.Result.load(tmp_path), list(map(str, ids))
    assert set(loaded.nodes.index) == set(texts)
    assert set(loaded.cases["members"].iloc[0]) == {texts[0], texts[2]}
    assert loaded.explain(texts[2]).values["flagged"]
    [edge] = query_result(loaded, "case", {"id": loaded.cases.index[0]}).to_dict("records")
    assert (edge["source"], edge["target"]) == (texts[2], texts[0])


def test_saving_again_replaces_only_the_earlier_result(tmp_path):
    result = analysed()
    result.save(tmp_path, "csv")
    (tmp_path / "notes.txt").write_text("mine")
    Large().fit(result.graph).result_.save(tmp_path)
    assert not (tmp_path / "rules.parquet").exists()
    assert not (tmp_path / "nodes.csv").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert ga.Result.load(tmp_path).method == "edges"


def test_the_users_files_are_never_overwritten(tmp_path):
    (tmp_path / "nodes.parquet").write_text("my input")
    with pytest.raises(ConflictError, match="holds other files"):
        analysed().save(tmp_path)
    assert (tmp_path / "nodes.parquet").read_text() == "my input"


def test_a_folder_that_cannot_be_used_is_named(tmp_path):
    with pytest.raises(InputError, match="not a folder that graphad"):
        ga.Result.load(tmp_path)
    analysed().save(tmp_path)

    nodes = pd.read_parquet(tmp_path / "nodes.parquet")
    nodes.iloc[::-1].to_parquet(tmp_path / "nodes.parquet", index=False)
    with pytest.raises(InputError, match="removed or reordered"):
        ga.Result.load(tmp_path)
    (tmp_path / "rules.parquet").write_text("damaged")
    with pytest.raises(InputError, match=r"rules\.parquet is missing or damaged"):
        ga.Result.load(tmp_path)
    manifest = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"graphad_result": 2}))
    with pytest.raises(InputError, match="newer graphad"):
        ga.Result.load(tmp_path)
