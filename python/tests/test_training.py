import json
import shutil
import socket
import threading
from types import SimpleNamespace

import pytest
from conftest import SMALL, until
from transformers import TrainerControl, TrainerState

import framegauge
from framegauge import FramegaugeError, LocalLauncher, Reporter
from framegauge.functions.server import FunctionServer
from framegauge.huggingface import FramegaugeCallback


class Recorder:
    def __init__(self, is_away=False):
        self.steps, self.is_away = [], is_away

    def log(self, result):
        if self.is_away:
            raise ConnectionError("the tracker is away")
        self.steps.append(result.step)


def save(folder, probes, knows=True):
    items = [json.loads(line) for line in probes["dataset"].read_text().splitlines()]
    folder.mkdir(parents=True)
    (folder / "table.json").write_text(json.dumps({one["question"]: one["answer"] for one in items if knows}))
    return folder


def test_training_outlives_the_platform_and_its_own_clean_up_and_stops_on_a_failed_gate(probes, tmp_path):
    tracker = Recorder()
    launcher = LocalLauncher(loader="lookup_model:load")
    callback = FramegaugeCallback("tiny", stop_on_fail=True, **probes, **SMALL, launcher=launcher, trackers=[tracker])
    args = SimpleNamespace(output_dir=tmp_path, report_to=[], save_total_limit=1, world_size=1)
    state, control = TrainerState(), TrainerControl()
    callback.on_train_begin(args, state, control)
    reporter = callback.reporter

    def step(number, knows):
        state.global_step = number
        saved = save(tmp_path / f"checkpoint-{number}", probes, knows)
        callback.on_save(args, state, control)
        shutil.rmtree(saved)
        callback.on_step_end(args, state, control)

    step(1, True)
    until(lambda: reporter._posted)
    until(lambda: next(reporter.client.api.list_evaluations())["trialsDone"] > 0)
    reporter.client.local.process.kill()
    step(2, False)
    assert not control.should_training_stop
    results = callback.wait(120)
    assert {number: result.verdict for number, result in results.items()} == {1: "inconclusive", 2: "fail"}
    assert [results[number].metrics["position/s_meta"] for number in (1, 2)] == [100, 0]
    assert results[2].links["position"] == next(tmp_path.glob(f"**/{results[2].reports['position'].id}.html")).as_uri()
    assert sorted(tracker.steps) == [1, 2]
    assert not list(tmp_path.glob("_framegauge/tiny/weights/*"))
    callback.on_step_end(args, state, control)
    assert control.should_training_stop

    # Training that is resumed from step 1 saves other weights under the same step.
    again = save(tmp_path / "checkpoint-2", probes)
    reporter.post(again, step=2)
    assert reporter.wait(120)[2].checkpoint.startswith("step-2-")
    assert reporter.results[2].metrics["position/s_meta"] == 100

    # Weights that cannot be loaded are tried three times, and then kept.
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/notes").touch()
    reporter.post(tmp_path / "broken", step=3, hold=True)
    assert reporter.wait(120)[3].verdict == "inconclusive"
    assert next(reporter.client.api.list_evaluations(checkpoint="step-3"))["revision"] == 3
    assert len(list(tmp_path.glob("_framegauge/tiny/weights/*/notes"))) == 1
    process = reporter.client.local.process
    reporter.close()
    assert process.poll() is not None


def test_only_the_main_process_posts(tmp_path):
    callback = FramegaugeCallback("tiny")
    args, state = SimpleNamespace(output_dir=tmp_path), TrainerState(is_world_process_zero=False)
    callback.on_train_begin(args, state, TrainerControl())
    callback.on_save(args, state, TrainerControl())
    assert callback.wait() == {} and not list(tmp_path.iterdir())


def test_a_server_without_a_launcher_is_refused_before_training():
    with pytest.raises(ValueError, match="launchers"):
        FramegaugeCallback("tiny", server="http://127.0.0.1:7400")


def test_another_rank_does_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "1")
    assert framegauge.post_checkpoint(tmp_path, model="ranked", step=1, folder=tmp_path).wait() == {}
    assert not list(tmp_path.iterdir())


def test_weights_that_are_overwritten_are_not_posted_even_when_held(client, tmp_path, monkeypatch, caplog):
    server, key = client._locate()
    monkeypatch.setenv("FRAMEGAUGE_API_KEY", key)
    (tmp_path / "last.pt").write_text("step 1")
    reporter, other = (Reporter(model, tmp_path, server=server, launcher="any") for model in ("student", "teacher"))
    reporter.post(tmp_path / "last.pt", step=1, hold=True)
    assert other.wait() == {} and other.folder != reporter.folder
    (tmp_path / "last.pt").write_text("step 2, saved in place")
    assert reporter.wait(60) == {}
    assert "step 1 is not evaluated" in caplog.text


@pytest.fixture
def endpoint(right):
    with FunctionServer(right, "served", "127.0.0.1", 0, None) as server:
        done = threading.Event()
        worker = threading.Thread(target=lambda: [server.work(0.1) for _ in iter(done.is_set, True)])
        worker.start()
        yield server.url
        done.set()
        worker.join()


def test_what_a_silent_server_did_not_take_is_posted_by_a_later_process(
    client, probes, endpoint, tmp_path, monkeypatch
):
    monkeypatch.setattr(framegauge.training.reporter, "EXIT_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        first = Reporter("served", tmp_path, server=f"http://127.0.0.1:{silent.getsockname()[1]}")
        first.post(step=7, endpoint=endpoint)
        with pytest.raises(TimeoutError):
            first.wait(0)
        first.close()

    server, key = client._locate()
    monkeypatch.setenv("FRAMEGAUGE_API_KEY", key)
    sound, flaky = Recorder(), Recorder(is_away=True)
    later = Reporter("served", tmp_path, server=server, trackers=[flaky, sound])
    with pytest.raises(FramegaugeError, match="SUITE_MISSING"):
        later.wait(60)
    entry = {
        "name": "quick",
        "dataset": client.add_dataset(*probes.values()),
        "settings": {"positions": 2, "limitClips": 1},
    }
    client.api.set_suite(model="served", entries=[entry])
    with pytest.raises(ConnectionError):
        later.wait(60)
    flaky.is_away = False
    result = later.wait(60)[7]
    assert result.links == {"quick": f"{server}/#/evaluations/{result.reports['quick'].id}"}
    assert sound.steps == flaky.steps == [7]
    assert not list(tmp_path.glob("served/outbox/*"))
    later.close()


def test_the_plain_function_keeps_a_servers_suite_and_reports_a_refusal(client, probes, tmp_path, monkeypatch):
    server, key = client._locate()
    monkeypatch.setenv("FRAMEGAUGE_API_KEY", key)
    dataset, baseline = client.add_dataset(*probes.values()), {"model": "plain", "checkpoint": "step-0"}
    client.api.set_suite(model="plain", entries=[{"name": "theirs", "dataset": dataset}], baseline=baseline)
    options = {"folder": tmp_path / "state", "server": server, "launcher": "none", "dataset": dataset, **SMALL}
    reporter = framegauge.post_checkpoint(save(tmp_path / "weights", probes), model="plain", step=1, **options)
    with pytest.raises(FramegaugeError, match="launcher"):
        reporter.wait(60)
    reporter.close()
    suite = client.api.get_suite(model="plain")
    assert ([entry["name"] for entry in suite["entries"]], suite["baseline"]) == (["theirs", "position"], baseline)
    assert len(list(tmp_path.glob("state/plain/outbox/*.json"))) == 1
