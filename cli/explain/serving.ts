import { PATTERN_NAMES } from "../../calibration/curves.ts";
import { DEMO_LABEL, DEMOS } from "../../calibration/demos.ts";
import type { CalibrationServer } from "../../calibration/server.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Checkpoint, Evaluation, Serving } from "../../protos/types.ts";
import type { Connection } from "../connection/connection.ts";

/** Does the work with the run's checkpoint at the endpoints that are given, or else where it was. */
export async function whileServed<T>(
  { api, isRemote }: Connection,
  { model, checkpoint }: Evaluation,
  { endpoint, price }: Pick<Serving, "price"> & { endpoint?: string[] },
  work: () => Promise<T>,
): Promise<T> {
  const { createTime: _time, ...posted } = await api.getCheckpoint({ model, checkpoint });
  const demo = endpoint || isRemote ? undefined : await serveDemo(posted);
  const endpoints = demo ? [demo.url] : endpoint;
  try {
    if (endpoints || price) {
      const serving = { ...posted.serving, ...(endpoints && { endpoints }), ...(price && { price }) };
      await api.createCheckpoint({
        ...posted,
        serving,
        weights: endpoints ? undefined : posted.weights,
        skipSuite: true,
      });
    }
    return await work();
  } catch (error) {
    if (!(error instanceof FramegaugeError) || error.reason !== "ENDPOINT_UNUSABLE" || endpoints) throw error;
    const message = `${error.message} If the same weights are served elsewhere now, add --endpoint URL.`;
    throw new FramegaugeError(error.code, error.reason, message, error.problems);
  } finally {
    await demo?.close();
  }
}

/** The demo's model ends with the demo. */
async function serveDemo({ labels }: Pick<Checkpoint, "labels">): Promise<CalibrationServer | undefined> {
  const curve = PATTERN_NAMES.find((name) => name === labels[DEMO_LABEL]);
  if (!curve) return undefined;
  const { startCalibrationServer } = await import("../../calibration/server.ts");
  return startCalibrationServer({ curve, ...DEMOS.position(curve).server });
}
