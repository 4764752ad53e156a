"""Asking templates, and comparing their answers."""

ODD_NAME = "</script><b>"


def required(investigation, template):
    """Values for the parameters that have no default."""
    return {
        name: investigation.values[it.subject]
        for name, it in template.parameters.items()
        if it.default is None
    }


def rows(table):
    """Without what only a database has, and with one spelling for a missing value."""
    ours = ["node", "paths", "verdict_by", "verdict_at", "verdict_note"]
    table = table.drop(columns=ours, errors="ignore").astype(object)
    return list(table.columns), table.where(table.notna(), None).to_numpy().tolist()


def names_in(found):
    """The ids of all the nodes in any nesting of rows, lists, paths and nodes."""
    if hasattr(found, "labels"):
        return {found.get("iban") or found.get("caseId") or found.get("ruleId") or found["name"]}
    if isinstance(found, dict | list) or hasattr(found, "nodes"):
        parts = found.values() if isinstance(found, dict) else getattr(found, "nodes", found)
        return set().union(*map(names_in, parts))
    return set()


def accounts(*numbers):
    return {f"a{number:05}" for number in numbers}
