import json
import subprocess
import threading

import pytest
import requests
from conftest import SMALL

import framegauge
from framegauge import Answer, FramegaugeError
from framegauge.functions.request import to_answer
from framegauge.functions.server import FunctionServer


@pytest.fixture
def evaluate(client, probes):
    def run(function, **more):
        options = {**probes, **SMALL, "limit_clips": 2, "client": client, "progress": False, **more}
        return framegauge.evaluate(function, **options)

    return run


def test_a_function_gets_frames_in_order_with_their_true_times_on_the_callers_thread(client, evaluate):
    seen = []
    report = evaluate(lambda request: seen.append((request, threading.current_thread())) or "A")
    assert {thread for _, thread in seen} == {threading.current_thread()}
    assert len(seen) == len(report.trials) == 24
    alone, in_context = (next(request for request, _ in seen if len(request.images) == count) for count in (2, 6))
    # Clips have 16 frames at 8 a second.
    assert alone.times == [0, 1.875]
    assert in_context.times == [0, 1.875, 2, 3.875, 4, 5.875]
    assert [part["type"] for part in in_context.messages[-1]["content"]] == ["image"] * 6 + ["text"]
    assert {(image.mode, image.size) for image in in_context.images} == {("RGB", (64, 48))}
    assert "In the scene titled" in alone.prompt


def test_an_exception_is_a_failed_trial_with_its_traceback_and_spares_its_batch(evaluate, right):
    sizes = []

    def answer(requests):
        sizes.append(len(requests))
        return [1 / 0 if "colour are" in one.prompt else right(one) for one in requests]

    with pytest.warns(UserWarning, match="(?s)trials .* failed.*ZeroDivisionError"):
        trials = evaluate(answer, batch_size=4).trials
    assert 1 < max(sizes) <= 4
    assert set(trials.query("task != 'AP'")["outcome"]) == {"correct"}
    assert set(trials.query("task == 'AP'")["outcome"]) == {"failed"}
    assert all("test_functions.py" in failure for failure in trials["failure"].dropna())


def test_a_function_that_never_answers_raises(evaluate):
    with pytest.raises(FramegaugeError, match="must return text"):
        evaluate(lambda request: None)


@pytest.mark.parametrize("reply", [{"A": 0.2, "B": 0.7}, Answer("I think it is (B).", {"A": 0.2, "B": 0.7})])
def test_probabilities_are_kept(evaluate, reply):
    trials = evaluate(lambda request: reply).trials
    assert set(trials["choice"]) == {"B"}
    assert list(trials["option_probabilities.B"]) == pytest.approx([0.7] * 24)


@pytest.mark.parametrize("reply", [None, 2, ["A"], {}, {"A": float("nan")}, {"A": 3.5}, {"A": 0}, {0: 1}, Answer(None)])
def test_what_is_no_answer_is_refused(reply):
    with pytest.raises((TypeError, ValueError)):
        to_answer(reply)


def test_a_tie_is_no_choice(evaluate):
    assert set(evaluate(lambda request: dict.fromkeys("ABCD", 0.25)).trials["outcome"]) == {"unparsed"}


def test_an_interruption_cancels_the_evaluation(client, evaluate):
    def interrupted(request):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(interrupted)
    assert [one["state"] for one in client.api.list_evaluations(model="interrupted")] == ["cancelled"]


def test_other_answers_under_one_checkpoint_are_refused_unless_accepted(evaluate, right):
    names = {"model": "changing", "checkpoint": "one"}
    evaluate(right, **names)
    with pytest.raises(FramegaugeError, match="REPLIES_DIFFER.*a new `checkpoint`"):
        evaluate(lambda _: "None of these", **names)
    assert evaluate(lambda _: "None of these", **names, accepted_faults=["REPLIES_DIFFER"]).data["complete"]


def test_a_loss_is_explained(evaluate, right):
    report = evaluate(
        lambda request: right(request) if len(request.images) <= 2 else "A", limit_clips=None, explain=True
    )
    assert report.data["explain"]["loss"]["points"] > 50
    assert "alone" in set(report.curve["condition"])


def test_the_command_evaluates_a_served_function(client, probes, right):
    url, key = client._locate()
    with FunctionServer(right, "mine", "127.0.0.1", 0, None) as server:
        flags = [f"--{name}={path}" for name, path in probes.items()]
        flags += [f"--endpoint={server.url}", "--model=mine", "--positions=2", "--limit-clips=1", "--json"]
        with subprocess.Popen(
            ["env", f"FRAMEGAUGE_API_KEY={key}", "framegauge", "run", f"--server={url}", *flags], stdout=subprocess.PIPE
        ) as run:
            while run.poll() is None:
                server.work(0.1)
            report = json.load(run.stdout)
    assert report["position"]["sMeta"] == 100
    assert report["provenance"]["server"]["profile"] == "python"
    assert report["provenance"]["preflight"]["frameTimes"] == "exact"


def test_the_server_fetches_nothing_and_takes_only_json():
    with FunctionServer(lambda request: "A", "mine", "127.0.0.1", 0, None) as server:
        url = f"{server.url}/chat/completions"
        content = [{"type": "image_url", "image_url": {"url": f"{server.url}/models"}}]
        body = {"model": "mine", "messages": [{"role": "user", "content": content}]}
        assert "must be a data: URL" in requests.post(url, json=body).text
        assert requests.post(url, data=json.dumps(body)).status_code == 415
