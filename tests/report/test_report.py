from dataclasses import replace
from io import StringIO

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import graphad_neo4j as ga
from graphad_neo4j.cli import graphad
from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.methods import METHODS
from graphad_neo4j.views import report
from tests.report.helpers import HOSTILE, articles, html_of, tags_of, text_of


def test_each_case_has_its_reason_evidence_rule_and_boundary(network, result):
    found, edges = articles(html_of(result)), network.edges
    assert found.keys() == set(result.cases.index)
    for case_id, case in result.cases.iterrows():
        text = text_of(found[case_id])
        assert case["reason"] in text
        assert result.rules.at[case["rule_id"], "sentence"] in text
        for edge in pd.read_json(StringIO(case["evidence"])).itertuples():
            assert f"{edge.source} {edge.target} {edge.type} {edge.weight:,.2f}" in text
        paths = result.nodes["subgraph_id"]
        inside = paths.index[paths.str.startswith(case["subgraph_id"], na=False)]
        starts, ends = edges["source"].isin(inside), edges["target"].isin(inside)
        assert f" {(ends & ~starts).sum()} in {(starts & ~ends).sum()} out " in text
        outermost = paths.str.startswith(case["subgraph_id"].split("/")[0], na=False).sum()
        assert f" {outermost} nodes" in text.partition("Hierarchy")[2]


def test_look_alikes_are_the_rules_best_other_subgraphs(result):
    found, compared = articles(html_of(result)), 0
    for case_id, case in result.cases.iterrows():
        for members in result.explain(case["lead"]).similar["members"].head(1):
            assert all(each in found[case_id].partition("Look-alikes")[2] for each in members)
            compared += 1
    assert compared


def test_markup_in_the_data_adds_no_element(hostile):
    pages = [html_of(hostile), hostile._repr_html_(), hostile.explain(HOSTILE)._repr_html_()]
    for html, scripts in zip(pages, [1, 0, 0], strict=True):
        assert HOSTILE in text_of(html)
        assert "<b>{{ 1 }}" in text_of(html)
        assert tags_of(html).count("b") == html.count("</b>")
        assert tags_of(html).count("script") == html.count("</script>") == scripts


def test_characters_that_reorder_text_are_spelled_out(result):
    cases = result.cases.assign(reason="paid \u202e001")
    html = html_of(replace(result, tables=result.tables | {"cases": cases}))
    assert "\u202e" not in html
    assert r"paid \u202e001" in html


def test_cases_past_the_limits_are_listed_or_counted(result, monkeypatch):
    monkeypatch.setattr(report, "MOST_DRAWN", 1)
    monkeypatch.setattr(report, "MOST_LISTED", 3)
    html = html_of(result)
    first, second, _ = articles(html).values()
    assert f"first 3 of {len(result.cases)} cases" in html
    assert "<svg" in first
    assert "<svg" not in second
    assert "--case" in second

    last = result.cases.index[-1]
    [(case_id, alone)] = articles(html_of(result, last)).items()
    assert case_id == last
    assert "<svg" in alone


def test_unix_times_are_shown_as_dates(network):
    seconds = network.edges["time"].astype("datetime64[s]").astype(int)
    pages = [
        html_of(ga.Flows().fit(replace(network, edges=edges).graph()).result_)
        for edges in (network.edges, network.edges.assign(time=seconds))
    ]
    dated, counted = (
        {each: text_of(html.partition("<h4>")[2]) for each, html in articles(page).items()}
        for page in pages
    )
    assert dated == counted != {}


def test_every_training_table_is_drawn(result):
    curves = pd.DataFrame({"epoch": [1, 2, 3], "loss": [3, float("nan"), 1], "rules": [9, 7, 7]})
    html = html_of(replace(result, tables=result.tables | {"grammar_training": curves}))
    assert html.count("Training of Grammar") == html.count('class="curve"') == 2


@pytest.mark.parametrize("name", [each for each in METHODS if each != "done"])
def test_any_single_method_has_a_report(network, name):
    found = METHODS[name]().fit(network.graph(truth="is_fraud")).result_
    assert len(articles(html_of(found))) == len(found.tables.get("cases", ()))
    assert f"Nodes examined {len(network.nodes)}" in text_of(found._repr_html_())


@pytest.mark.parametrize("graph", [nx.empty_graph(2), nx.grid_2d_graph(4, 4)])
def test_a_graph_with_nothing_odd_says_so(graph):
    found = ga.analyze(ga.Graph.from_networkx(graph), ["oddball", "grammar"])
    assert "there is no case to review" in text_of(html_of(found))
    assert "is not flagged" in found.explain(next(iter(graph)))._repr_html_()


def test_the_command_reports_a_folder_as_python_reports_its_result(result, tmp_path):
    result.save(tmp_path / "saved")
    output = tmp_path / "new" / "report.html"
    line = ["report", "--from", str(tmp_path / "saved"), "--output", str(output)]
    assert CliRunner().invoke(graphad, line).exit_code == 0
    assert articles(output.read_text("utf-8")) == articles(html_of(result))

    failed = CliRunner().invoke(graphad, [*line, "--case", result.cases.index[0][:-1]])
    assert f"Did you mean {result.cases.index[0]}?" in failed.output
    assert len(articles(output.read_text("utf-8"))) == len(result.cases)


def test_only_a_report_is_overwritten(result, tmp_path):
    result.report(tmp_path / "report.html")
    result.report(tmp_path / "report.html")
    (own := tmp_path / "edges.csv").write_text("source,target")
    with pytest.raises(ConflictError, match="not a graphad report"):
        result.report(own)
    assert own.read_text() == "source,target"
    with pytest.raises(InputError, match="Cannot write"):
        result.report(tmp_path)


def test_a_folder_never_keeps_the_report_of_an_earlier_result(network, result, tmp_path):
    result.save(tmp_path)
    page = tmp_path / "report.html"
    assert not page.exists()
    result.report(page)
    later = ga.Groups().fit(network.graph()).result_
    later.save(tmp_path)
    assert articles(page.read_text("utf-8")) == articles(html_of(later))

    page.write_text("mine")
    result.save(tmp_path)
    refused = CliRunner().invoke(graphad, ["run", "--edges", "no.csv", "--output", str(tmp_path)])
    assert "not a graphad report" in refused.output  # before anything is read
    assert page.read_text() == "mine"


@pytest.mark.slow
def test_a_million_nodes_take_under_ten_megabytes(tmp_path):
    from benchmarks.report import crowded_result

    found = crowded_result(1_000_000)
    found.report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert len(found.cases) > report.MOST_LISTED
    assert "Nodes examined 1,000,000" in text_of(html)
    assert "Density" in html
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
