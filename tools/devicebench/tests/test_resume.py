"""Which measurements are made, kept and made again."""

from lab import Lab


def test_only_failed_cases_are_tried_again(lab: Lab) -> None:
    flaky = lab.model("flaky", f"[ -e {lab.root}/mended ] || {{ echo 'out of memory' >&2; exit 3; }}")
    lab.experiment |= {"models": [flaky, lab.model("good")], "repeats": 2}
    lab.run("all", status=1)
    outcomes = [(row["status"], row["error"]) for row in lab.report()["rows"]]
    assert outcomes == [("failed", "exit status 3: out of memory"), ("ok", "")]
    (lab.root / "mended").touch()
    lab.run("all")
    assert [call.split("/")[2] for call in lab.calls()] == ["flaky", "good", "good", "flaky", "flaky"]
    assert [row["status"] for row in lab.report()["rows"]] == ["ok", "ok"]


def test_results_of_another_model_or_program_are_not_reused(lab: Lab) -> None:
    lab.experiment["models"].append(lab.model("other"))
    lab.run("all")
    lab.model("other", "ms=20")
    lab.run("all")
    assert len(lab.calls()) == 3
    assert [row["figures"]["median_ms"] for row in lab.report()["rows"]] == [10, 20]
    program = lab.root / "ready/bin/texelnet"
    program.write_text(program.read_text().replace("ms=10", "ms=5"))
    lab.run("all")
    assert len(lab.calls()) == 5
    assert [row["figures"]["median_ms"] for row in lab.report()["rows"]] == [5, 20]


def test_a_line_cut_short_by_a_crash_is_measured_again(lab: Lab) -> None:
    lab.experiment["repeats"] = 2
    lab.run("all")
    journal = lab.output / "results.jsonl"
    journal.write_bytes(journal.read_bytes()[:-40])
    lab.run("report")
    assert lab.report()["rows"][0]["status"] == "incomplete"
    assert "would run 1 times" in lab.run("run", "--dry-run")
    lab.run("run")
    assert [result["repeat"] for result in lab.results()] == [0, 1]


def test_results_of_another_version_are_refused_and_kept(lab: Lab) -> None:
    lab.run("all")
    journal = lab.output / "results.jsonl"
    newer = journal.read_text().replace('"version":1', '"version":2')
    journal.write_text(newer)
    assert "results.jsonl:1: not a version 1 result" in lab.run("run", status=2)
    lab.run("run", "--fresh")
    assert len(lab.calls()) == 2
    assert (lab.output / "results.1.jsonl").read_text() == newer


def test_a_dry_run_changes_nothing(lab: Lab) -> None:
    lab.experiment |= {"builds": [{"name": "host", "kind": "host"}], "devices": [lab.phone("phone")]}
    before = set(lab.root.rglob("*"))
    output = lab.run("all", "--dry-run")
    for part in ("cmake --build", "would pack", "would send", "texelnet bench", "report.html"):
        assert part in output
    assert set(lab.root.rglob("*")) - before == {lab.root / "test.yaml"}
