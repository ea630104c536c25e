"""seek.py VIDEO TIMES FOLDER: the same frames as JPEGs, by PyAV's usual way of seeking."""

import json
import sys

import av

path, times, folder = sys.argv[1:]
with av.open(path) as container:
    stream = container.streams.video[0]
    for number, seconds in enumerate(json.loads(times)):
        wanted = (stream.start_time or 0) + round(seconds / stream.time_base)
        container.seek(wanted, stream=stream)
        frame = next(frame for frame in container.decode(stream) if frame.pts >= wanted)
        frame.to_image(width=800, height=450).save(f"{folder}/{number}.jpg", quality=92)
