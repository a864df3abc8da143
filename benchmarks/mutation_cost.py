"""Measures the CPU of the mutation floor on the real fixes, beside stock mutmut and fermut.

    python benchmarks/mutation_cost.py WORK [--install] [--fixes ...] [--tools ...] [--repeats N]

A tool that is not picked is shown, with a star, from its last run in WORK. Exits 1 if a cold gate takes more than a
quarter of mutmut's CPU (geometric mean) or more than half on any fix, if an unchanged rerun adds more than pytest takes
to start on an empty folder, or if a picked tool gives no score.
"""

import json
import shutil
import sys
import tempfile
from statistics import geometric_mean, median

import peers
from process_cost import cost_of
from real_fixes import SIDES, environment, floor_command, parser, prepare

PEERS = {"mutmut": peers.mutmut, "mutmut-isolated": peers.mutmut_isolated, "fermut": peers.fermut}


def gate(home):
    """The cost, and each side's (killed, all) with cosmetic survivors counted, as the peers count them."""
    path = home / "report.json"
    path.unlink(missing_ok=True)
    cost = cost_of(floor_command(home / "venv", path), home / "repo", environment(home / "venv"))
    result = json.loads(path.read_text(encoding="utf-8"))["mutation"] if path.exists() else {}
    if result.get("verdict") not in ("PASS", "WARN", "BLOCK"):
        raise peers.Failed(cost.output)
    sides = ([m["status"] in ("killed", "timeout") for m in result["mutants"] if m["side"] == s] for s in SIDES)
    return cost, [(sum(kills), len(kills)) for kills in sides]


def plain(home, *options):
    command = [home / "venv/bin/python", "-m", "pytest", "-q", "-p", "no:driftgate", *options]
    cost = cost_of(command, home / "repo", environment(home / "venv"))
    if cost.code:
        raise peers.Failed(cost.output)
    return cost


def empty_start(home):
    with tempfile.TemporaryDirectory() as folder:
        return cost_of([home / "venv/bin/python", "-m", "pytest", "-q"], folder, environment(home / "venv")).cpu


def driftgate(home, repeats):
    plain(home, "--collect-only")  # writes the bytecode, so that the first timed run does not pay for it
    rounds = []
    for _ in range(repeats):
        shutil.rmtree(home / "repo/.driftgate", ignore_errors=True)
        (cold, scores), alone, (rerun, again) = gate(home), plain(home), gate(home)
        if scores != again:
            raise peers.Failed(f"The rerun scored {again}, and the cold run {scores}.")
        rounds.append((alone.cpu, cold.cpu - alone.cpu, rerun.cpu - alone.cpu, empty_start(home)))
    medians = map(median, zip(*rounds, strict=True))
    return dict(zip(("plain", "cpu", "rerun_cpu", "empty"), medians, strict=True)) | {"scores": scores}


def measure(fix, args):
    """Each tool's result, or None where it failed."""
    home, results = args.work / fix.name, {}
    for tool in ("driftgate", *PEERS):
        kept = home / f"cost-{tool}.json"
        if tool in args.tools:
            kept.unlink(missing_ok=True)
            try:
                results[tool] = PEERS[tool](fix, home) if tool in PEERS else driftgate(home, args.repeats)
                kept.write_text(json.dumps(results[tool]))
                print(fix.name, tool, results[tool], file=sys.stderr, flush=True)
            except peers.Failed as error:
                results[tool] = None
                print(f"{fix.name}: {tool} gave no score.\n{str(error)[-2000:]}", file=sys.stderr, flush=True)
        elif kept.exists():
            results[tool] = json.loads(kept.read_text())
    return results


def print_table(head, rows):
    print()
    for row in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(row)} |")


def cell(result, key, digits=1):
    return f"{result[key]:.{digits}f}" if result else "-"


def scores_cell(result):
    if not result:
        return "-"
    remark = f" ({result['remark']})" if "remark" in result else ""
    return ", ".join(f"{killed}/{total}" for killed, total in result["scores"]) + remark


def ratio(results, peer):
    ours, theirs = results.get("driftgate"), results.get(peer)
    return ours["cpu"] / theirs["cpu"] if ours and theirs else None


def mean_ratio(table, peer):
    ratios = [ratio(results, peer) for results in table.values()]
    return None if None in ratios else geometric_mean(ratios)


def show(table, picked):
    tools = [tool for tool in ("driftgate", *PEERS) if any(tool in results for results in table.values())]
    label = {tool: tool if tool in picked else f"{tool}*" for tool in tools}
    rivals = [tool for tool in tools if tool in PEERS]

    def share(value):
        return "-" if value is None else f"{value:.2f}"

    head = [
        "CPU-seconds",
        "pytest",
        f"Cold gate, net{'' if 'driftgate' in picked else '*'}",
        "Rerun, net",
        "Empty pytest",
    ]
    head += [name for peer in rivals for name in (label[peer], f"Gate ÷ {peer}")]
    rows = []
    for name, results in table.items():
        ours = results.get("driftgate")
        row = [name, cell(ours, "plain"), cell(ours, "cpu"), cell(ours, "rerun_cpu", 2), cell(ours, "empty", 2)]
        rows.append(row + [x for peer in rivals for x in (cell(results.get(peer), "cpu"), share(ratio(results, peer)))])
    rows.append(["Geometric mean", *[""] * 4, *(x for peer in rivals for x in ("", share(mean_ratio(table, peer))))])
    print_table(head, rows)
    scores = ([name, *(scores_cell(results.get(tool)) for tool in tools)] for name, results in table.items())
    print_table(["Killed/all: pre, post", *label.values()], scores)


def shortfalls(table):
    for name, results in table.items():
        yield from (f"{name}: {tool} gave no score." for tool, result in results.items() if not result)
        if (ours := results.get("driftgate")) and ours["rerun_cpu"] > ours["empty"]:
            yield f"{name}: an unchanged rerun adds {ours['rerun_cpu']:.2f} CPU-seconds."
        if (share := ratio(results, "mutmut")) and share > 1 / 2:
            yield f"{name}: a cold gate takes {share:.2f} of mutmut's CPU, which is over half."
    if (mean := mean_ratio(table, "mutmut")) and mean > 1 / 4:
        yield f"A cold gate takes {mean:.2f} of mutmut's CPU, which is over a quarter."


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tools", nargs="*", choices=["driftgate", *PEERS], default=["driftgate", "mutmut", "fermut"])
    options.add_argument("--repeats", type=int, default=1, help="rounds of pytest and the gate; medians are shown")
    args = options.parse_args()
    table = {fix.name: measure(fix, args) for fix in prepare(args)}
    show(table, args.tools)
    sys.exit("\n".join(shortfalls(table)) or 0)
