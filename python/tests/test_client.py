import html
import subprocess
import sys

import pytest
from conftest import ROOT, SMALL, until

import framegauge
from framegauge import Client, FramegaugeError


def test_a_report_comes_as_frames(report):
    colours = report.by_task.groupby("task")["accuracy"].mean()
    assert colours.pop("AP") == 100 and set(colours) == {0}
    assert list(report.curve["position"]) == [1, 2, 3]
    assert list(report.curve["accuracy"]) == report.data["position"]["accuracies"]
    assert len(report.trials) == 60 * 4
    assert set(report.trials.query("condition == 'alone'")["outcome"]) == {"correct"}
    assert {"reply.text", "reply.latency_seconds", "strata.label_source"} <= set(report.trials)


def test_a_report_draws_itself_in_a_notebook(report):
    assert "<svg" in report.html
    assert f'srcdoc="{html.escape(report.html)}"' in report._repr_html_()
    assert report.summary in repr(report)


@pytest.mark.parametrize(
    ("settings", "conditions"),
    [
        ({"protocol": "budget", "budgets": ["text", "2f", "4f"]}, ["text", "2f", "4f"]),
        ({"blind": True}, ["blind"]),
    ],
)
def test_other_protocols_have_curves(client, probes, right, settings, conditions):
    report = framegauge.evaluate(right, **probes, **settings, limit_clips=3, client=client, progress=False)
    assert list(report.curve["condition"]) == conditions
    assert set(report.curve["accuracy"].round(6)) == set(report.by_task["accuracy"].round(6)) == {100}


def test_a_list_pages_by_itself(client, report):
    trials = list(client.api.list_trials(id=report.id, page_size=50))
    assert len({trial["id"] for trial in trials}) == 240


def test_an_error_has_the_servers_reason_and_problems(client, report):
    with pytest.raises(FramegaugeError) as refusal:
        client.api.get_model(model="nobody")
    assert (refusal.value.reason, refusal.value.status) == ("MODEL_NOT_FOUND", 404)
    provenance = report.data["provenance"]
    with pytest.raises(FramegaugeError, match="framesPerClap"):
        client.start(provenance["model"], provenance["checkpoint"], provenance["dataset"], frames_per_clap=2)


def test_history_by_task_says_when_one_began_to_slip(client, probes, right):
    def forgets_colours(request):
        return "E" if "colour are" in request.prompt else right(request)

    common = {**probes, **SMALL, "model": "slipping", "client": client, "progress": False}
    late, early, _ = (
        framegauge.evaluate(function, **common, checkpoint=f"s{step}", step=step)
        for step, function in [(30, forgets_colours), (10, right), (20, right)]
    )
    slipped = client.history("slipping", by="task").query("slipped")
    assert slipped[["step", "group", "change", "reference"]].values.tolist() == [[30, "AP", -100, "s10"]]
    assert set(client.history("slipping", by="label_source")["group"]) == {"generated"}
    assert list(client.history("slipping")["step"]) == [10, 20, 30]
    assert client.compare(early, late)["gate"]["verdict"] == "fail"


def test_a_server_gets_a_dataset_by_upload(client, probes):
    server, key = client._locate()
    uploaded = Client(server, key=key).add_dataset(*probes.values())
    registered = client.add_dataset(*probes.values())
    assert client.api.get_dataset(id=uploaded)["digest"] == client.api.get_dataset(id=registered)["digest"]
    with pytest.raises(FramegaugeError) as refusal:
        Client(server).api.get_identity()
    assert refusal.value.status == 401


def test_without_the_command_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FramegaugeError, match="COMMAND_MISSING.*npm install"):
        Client()


def test_the_local_platform_ends_with_a_program_that_is_killed(tmp_path):
    script = """
import framegauge, os, signal
client = framegauge.Client()
client.api.get_identity()
print(client._locate()[0], flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT / 'python/src')!r}){script}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    api = Client(done.stdout.strip(), retry_seconds=0).api

    def has_ended():
        with pytest.raises(FramegaugeError) as refusal:
            api.get_identity()
        return refusal.value.reason == "SERVER_UNREACHABLE"

    until(has_ended)
