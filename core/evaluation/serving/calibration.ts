/** The `system_fingerprint` of the calibration model's replies. It marks their results as a calibration. */
export const CALIBRATION_FINGERPRINT = "framegauge-calibration";
