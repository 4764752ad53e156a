"""A month of nightly runs on a real Neo4j, with a simulated analyst who reviews each morning.

python -m benchmarks.cases [--seeds 1 2] [--accounts 1000] [--methods flows groups ...]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import print_table
from graphad_neo4j.local import LocalServer

DAY = pd.Timedelta(days=1)
REVIEWED, MISTAKEN, CORRECTED = 0.2, 0.5, 0.02
"""Daily chances: an open case is judged; a planted one is dismissed; a verdict is changed."""
REPLAY_EVERY = 5
MOVING = {"lastSeen", "verdict", "verdictBy", "verdictAt", "verdictNote"}


def payments_of(evidence):
    return {(it["source"], it["target"], it["weight"], it["time"]) for it in json.loads(evidence)}


class Month:
    """The last `nights` days of a payment network arrive one by one. `window` is in days.

    Other options are those of `analyze`.
    """

    def __init__(self, db, network, nights=30, window=60, seed=0, **options):
        self.db, self.network, self.window, self.options = db, network, window, options
        self.random = np.random.default_rng(seed)
        self.days = pd.date_range(end=network.edges["time"].max().ceil("D"), periods=nights)
        self.judged = {}  # by case id, the stored case as it was when first judged
        self.verdicts = {}  # by case id, all that were given
        self.repeats = {}  # by the id of the dismissed case, the payments that repeat it
        self.repeats_in = {"cases": set(), "dismissed": set()}
        self.earlier = {}  # last night's open cases
        self.counts = Counter()
        self.returns = {}
        self.lost = []  # pairs of an open case, and the same under another id a night later

    def run(self):
        edges = self.network.edges
        first = edges[edges["time"] < self.days[0] - DAY]
        self.db.load(first, self.network.nodes, label="label", type="type")
        for night, day in enumerate(self.days):
            self.add(edges[edges["time"].between(day - DAY, day, inclusive="left")])
            if night % REPLAY_EVERY == REPLAY_EVERY - 1:
                self.replay(day)
            since = day - self.window * DAY if self.window else None
            graph = self.db.read(weight="amount", time="time", since=since)
            result = ga.analyze(graph, **self.options)
            self.audit_repeats(result)
            if night % 2:  # the analyst is at work while the run is under way
                self.review(night)
            self.db.write(result, indexes=False)
            self.audit()
            if not night % 2:
                self.review(night)
        self.audit()
        return self

    def cypher(self, statement, **parameters):
        connection = self.db.connection
        return connection.driver.execute_query(
            statement, parameters, database_=connection.database
        )[0]

    def add(self, edges):
        labels = self.network.nodes.set_index("id")["label"]
        ends = [labels[edges[end]].to_numpy() for end in ("source", "target")]
        for (source, target, kind), rows in edges.groupby([*ends, edges["type"].to_numpy()]):
            self.cypher(
                f"UNWIND $rows AS row MATCH (a:{source} {{id: row.source}}), "
                f"(b:{target} {{id: row.target}}) "
                f"CREATE (a)-[:{kind} {{amount: row.amount, time: row.time}}]->(b)",
                rows=rows.to_dict("records"),
            )

    def replay(self, day):
        """The people of a dismissed flow or transfer do the same again, ending today."""
        for case_id, case in self.judged.items():
            fresh = case_id not in self.repeats
            if fresh and case["method"] in ("flows", "edges") and self.is_dismissed(case_id):
                edges = pd.DataFrame(json.loads(case["evidence"]))
                time = pd.to_datetime(edges["time"], utc=True).dt.tz_convert(day.tz)
                edges["time"] = time + (day - DAY / 2 - time.max()).floor("s")
                self.add(edges.rename(columns={"weight": "amount"}))
                edges["time"] = edges["time"].dt.tz_localize(None)
                evidence = edges.to_json(orient="records", date_format="iso")
                self.repeats[case_id] = payments_of(evidence)
                return

    def is_dismissed(self, case_id):
        return self.verdicts[case_id][-1][0] == "dismissed"

    def stored(self):
        rows = self.cypher("MATCH (it:GraphadCase) RETURN it ORDER BY it.caseId")
        return {row["it"]["caseId"]: dict(row["it"]) for row in rows}

    def review(self, night):
        for case_id, case in self.stored().items():
            if case_id in self.judged:
                if self.random.random() > CORRECTED:
                    continue
                verdict = "confirmed" if self.is_dismissed(case_id) else "dismissed"
            elif self.random.random() < REVIEWED:
                planted = self.network.matches([case["members"]]).any()
                verdict = (
                    "confirmed" if planted and self.random.random() > MISTAKEN else "dismissed"
                )
            else:
                continue
            self.db.verdict(case_id, verdict, by="analyst", note=f"Day {night}")
            self.judged.setdefault(case_id, case)
            self.verdicts.setdefault(case_id, []).append((verdict, f"Day {night}"))

    def audit(self):
        """From the stored nodes alone, without graphad's own comparison of cases."""
        stored = self.stored()
        for case_id, then in self.judged.items():
            now = stored.get(case_id, {})
            past = zip(now.get("pastVerdicts", ()), now.get("pastVerdictNotes", ()), strict=True)
            history = [*past, (now.get("verdict"), now.get("verdictNote"))]
            self.counts["verdicts lost"] += history != self.verdicts[case_id]
            self.counts["evidence altered"] += any(
                now.get(name) != then[name] for name in then.keys() - MOVING
            )
        shown = {case_id: case for case_id, case in stored.items() if "verdict" not in case}
        for case_id, case in shown.items():
            if case_id not in self.earlier:
                self.audit_newcomer(case_id, case, shown)
        self.counts["ids kept"] += len(shown.keys() & self.earlier.keys())
        self.counts["members changed"] += sum(
            shown[each]["members"] != self.earlier[each]["members"]
            for each in shown.keys() & self.earlier.keys()
        )
        self.earlier = shown

    def audit_repeats(self, result):
        """A repeat that is neither shown nor hidden was not found, with or without verdicts."""
        for name in self.repeats_in.keys() & result.tables.keys():
            found = set().union(*map(payments_of, result.tables[name]["evidence"]))
            self.repeats_in[name] |= {old for old, its in self.repeats.items() if its & found}

    def audit_newcomer(self, case_id, case, shown):
        members, payments = set(case["members"]), payments_of(case["evidence"])

        def overlaps(other):
            shared = members & set(other["members"])
            return 2 * len(shared) > max(len(members), len(other["members"]))

        gone = self.earlier.keys() - shown.keys() - self.judged.keys()
        self.lost += [(self.earlier[each], case) for each in gone if overlaps(self.earlier[each])]
        for old_id, old in self.judged.items():
            if not self.is_dismissed(old_id):
                continue
            # Unchanged: less than a quarter is new, of the payments and of the money.
            new = payments - payments_of(old["evidence"])
            money, new_money = (sum(each[2] for each in some) for some in (payments, new))
            settled = 4 * len(new) < len(payments) and 4 * new_money < money
            same_habit = case["lasting"] and old["lasting"] and case["lead"] == old["lead"]
            if overlaps(old) or same_habit or settled or case.get("previousId") == old_id:
                unchanged = settled or "Since case" not in case["reason"]
                self.returns[case_id, old_id] = unchanged, case["method"], case["reason"]

    def summary(self):
        return {
            "Verdicts": sum(map(len, self.verdicts.values())),
            "Dismissed cases": sum(map(self.is_dismissed, self.judged)),
            "Verdicts lost": self.counts["verdicts lost"],
            "Evidence altered": self.counts["evidence altered"],
            "Back unchanged": len({new for (new, _), it in self.returns.items() if it[0]}),
            "Back changed": len({new for (new, _), it in self.returns.items() if not it[0]}),
            "Repeats": len(self.repeats),
            "Repeats shown": len(self.repeats_in["cases"]),
            "Repeats hidden": len(self.repeats_in["dismissed"] - self.repeats_in["cases"]),
            "Ids kept": self.counts["ids kept"],
            "With other members": self.counts["members changed"],
            "Ids lost": len(self.lost),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seeds", nargs="+", type=int, default=[1])
    add("--accounts", type=int, default=2000)
    add("--windows", nargs="+", type=int, default=[60], help="days read each night; 0 for all")
    add("--methods", nargs="+", default=[], help="by default, the whole analysis")
    add("--false-alarms", type=float, default=0.1, help="more give the analyst borderline cases")
    add("--verbose", action="store_true", help="print each case that came back")
    options = parser.parse_args()
    analysis = {"methods": options.methods, "false_alarms": options.false_alarms}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        server = LocalServer(Path(scratch) / "home")
        try:
            server.start(plugin=False)
            for seed in options.seeds:
                network = ga.payment_network(options.accounts, seed)
                for window in options.windows:
                    with ga.connect(env_file=server.env_file) as db:
                        month = Month(db, network, 30, window, seed, **analysis)
                        month.cypher("MATCH (it) DETACH DELETE it")
                        month.run()
                    rows.append({"Seed": seed, "Days read": window or "all", **month.summary()})
                    for ids, what in month.returns.items() if options.verbose else ():
                        print(*ids, *what, flush=True)
        finally:
            server.stop()
    print_table(list(rows[0]), [row.values() for row in rows])


if __name__ == "__main__":
    main()
