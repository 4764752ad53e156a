import pytest

import graphad_neo4j as ga
from graphad_neo4j.pipeline import configured


def by_name(analysis):
    return {method.name: method for method in analysis.methods}


def test_one_name_gives_that_method_alone():
    assert configured(["done"], {"epochs": "3", "seed": 2}) == ga.Done(epochs=3, seed=2)
    assert configured(["flows"], {"seed": 2}) == ga.Flows()


def test_an_option_goes_to_each_method_that_has_it():
    methods = by_name(configured(["done", "changes", "snapshots"], {"window": "7D", "seed": 4}))
    assert (
        methods["changes"].window == methods["snapshots"].window == ga.Changes(window="7D").window
    )
    assert methods["done"].seed == 4


def test_an_option_under_a_method_name_wins():
    options = {"done": {"epochs": 2, "seed": 9}, "epochs": 7, "seed": 1}
    done = by_name(configured([], options))["done"]
    assert (done.epochs, done.seed) == (2, 9)


def test_the_detectors_share_the_false_alarms():
    analysis = configured(["flows", "edges", "grammar"], {"false_alarms": 3})
    assert by_name(analysis)["flows"].false_alarms == 1.5


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["odball"], {}, "No method 'odball'. Did you mean oddball"),
        ([], {"epoch": 3}, "No option 'epoch'. Did you mean epochs"),
        (["oddball"], {"epochs": 3}, "'epochs' is for the method done, which is not run"),
        ([], {"epochs": "many"}, "Option 'epochs' should be a valid integer"),
    ],
)
def test_mistakes_are_named(names, options, message):
    with pytest.raises(ga.InputError, match=message):
        configured(names, options)


def test_methods_may_be_given_as_objects():
    graph = ga.payment_network(200).graph()
    result = ga.analyze(graph, [ga.OddBall(steps=2), "grammar"])
    assert result.parameters["methods"]["oddball"]["steps"] == 2
    assert "done_score" not in result.nodes


def test_without_times_flows_is_left_out_unless_asked_for():
    graph = ga.payment_network(200).graph(time=None)
    model = ga.Analysis().fit(graph)
    assert "flows_score" not in model.result_.nodes
    assert "flows_score" not in model.apply(ga.payment_network(200).graph()).nodes
    with pytest.raises(ga.InputError, match="has no time"):
        ga.analyze(graph, ["oddball", "flows"])
