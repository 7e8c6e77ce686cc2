"""The shipped example with the real program, on this computer and through sshd, interrupted and resumed."""

import signal

import yaml

from lab import PROJECT, TESTS, Json, Lab, wait_until


def test_the_whole_pipeline(lab: Lab, board: Json) -> None:
    example = yaml.safe_load((TESTS.parent / "examples/local.yaml").read_text())
    (lab.root / "data").symlink_to(PROJECT / "data")
    lab.experiment = example | {
        "output": "out",
        "builds": [{"name": "built", "kind": "ready", "directory": str(PROJECT / "build")}],
        "devices": [*example["devices"], board],
        "matrix": {"shape": "image=1x3x16x16"},
        "repeats": 2,
        "runs": 2,
        "cooldown": 3600,  # holds each device after its first result, however slow the other is
    }
    process = lab.start("all")
    wait_until(lambda: len(lab.results()) == 2 or process.poll() is not None)
    process.send_signal(signal.SIGTERM)
    output = process.communicate()[0]
    assert process.returncode == 130, output
    first = lab.results()
    assert [result["status"] for result in first] == ["ok", "ok"], output

    lab.experiment["cooldown"] = 0
    output = lab.run("all")
    assert output.count("bundle unchanged, not sent") == 2
    assert output.count("resuming: 1 of 4") == 2
    assert lab.results()[:2] == first
    assert len(lab.results()) == 8

    rows = lab.report()["rows"]
    assert [(row["device"], row["model"], row["status"], len(row["measurements"])) for row in rows] == [
        (device, model, "ok", 2) for device in ("this computer", "board") for model in ("stylenet3", "stylenet9")
    ]
    assert all(row["figures"]["draws"] > 0 and row["renderer"] and "OpenGL" in row["driver"] for row in rows)
    assert len((lab.output / "report.csv").read_text().splitlines()) == 1 + len(rows)
    page = (lab.output / "report.html").read_text()
    assert page.count("<rect") == len(rows)
    assert not any(reference in page for reference in ("src=", "href=", "url(", "@import"))
