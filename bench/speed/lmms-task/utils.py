def doc_to_visual(doc):
    return doc["videos"]


def doc_to_messages(doc, lmms_eval_specific_kwargs=None):
    videos = [{"type": "video", "url": path} for path in doc["videos"]]
    return [
        {"role": "system", "content": [{"type": "text", "text": "You are a helpful assistant."}]},
        {"role": "user", "content": [*videos, {"type": "text", "text": doc["prompt"]}]},
    ]


def doc_to_target(doc):
    return doc["answer"]


def process_results(doc, results):
    return {"accuracy": float(results[0].startswith(doc["answer"]))}
