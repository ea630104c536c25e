/** The `system_fingerprint` of the calibration model's replies, by which its results are called a calibration. */
export const CALIBRATION_FINGERPRINT = "framegauge-calibration";
