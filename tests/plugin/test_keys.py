"""The configuration map: GDS's names, and Python's messages."""

import pytest

import graphad_neo4j as ga
from graphad_neo4j.errors import InputError
from graphad_neo4j.worker.keys import Job, in_cypher_terms
from tests.plugin.calls import refusal


def test_gds_names_and_camel_case_reach_their_options():
    keys = {
        "nodeLabels": "*",
        "relationshipTypes": "PAID",
        "relationshipWeightProperty": "amount",
        "featureProperties": ["age"],
        "targetProperty": "isFraud",
        "randomSeed": 7,
        "hubLimit": None,
        "methods": ["done", "flows"],
        "done": {"topK": 3},
        "maxLoss": 0.2,
        "onlyFlagged": True,
        "concurrency": 4,
    }
    job = Job.of("analyze", keys, writes=True)
    assert job.projection.model_dump(exclude_unset=True) == {
        "types": ["PAID"],
        "weight": "amount",
        "features": ["age"],
        "truth": "isFraud",
    }
    done, flows = job.method.methods
    assert (done.seed, done.top_k, flows.max_loss) == (7, 3, 0.2)
    assert (job.writing.only_flagged, job.running.concurrency) == (True, 4)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"nodeLabel": "Account"}, "No option 'nodeLabel'. Did you mean nodeLabels?"),
        ({"relationshipTypes": "PAYD"}, "No relationship type PAYD in database 'neo4j'. Did you"),
        ({"hubLimit": 0}, "Option 'hubLimit' should be greater than or equal to 1, but is 0."),
        ({"nodeLabels": {"a": 1}}, "Option 'nodeLabels' should be a valid list"),
        ({"labels": "Account"}, "Option 'nodeLabels' is given twice"),
        ({"detach": True}, "Option 'detach' only applies to graphad.oddball.write."),
        ({"jobId": 5}, "Option 'jobId' should be a valid string"),
        ({"host": "127.0.0.1"}, "No option 'host'."),
    ],
)
def test_a_bad_key_or_value_is_named(bank, keys, message):
    assert message in refusal(bank, **keys)


def test_a_bad_value_gets_the_message_of_python(bank):
    with pytest.raises(InputError) as caught:
        ga.Done(epochs=-1)
    assert str(caught.value) in refusal(bank, "CALL graphad.done.stream($keys)", epochs=-1)


def test_a_node_is_no_option(bank):
    statement = "MATCH (it:Account) WITH it LIMIT 1 CALL graphad.oddball.stats({around: it}) "
    assert "Give its key instead" in refusal(bank, f"{statement} YIELD nodeCount RETURN 1")


def test_advice_names_keys_and_not_flags():
    advice = "Choose another --prefix (prefix=), or pass --replace (replace=True) for 'weight'."
    expected = "Choose another {prefix: ...}, or pass {replace: true} for 'weight'."
    assert in_cypher_terms(advice) == expected
