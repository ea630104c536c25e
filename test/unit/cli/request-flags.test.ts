import { Command } from "commander";
import { expect, test } from "vitest";
import { addServingFlags } from "../../../cli/evaluation/run-flags.ts";
import { settingsOf } from "../../../cli/evaluation/settings.ts";
import { addSettingsFlags } from "../../../cli/evaluation/settings-flags.ts";
import { targetOf } from "../../../cli/evaluation/target.ts";

function parse(line) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  return addSettingsFlags(addServingFlags(command)).parse(line.split(" "), { from: "user" }).opts();
}

test("the flags that shape a request become its settings", async () => {
  const flags = '--delivery mp4 --thinking off --option-probabilities --extra-body {"seed":1}';
  const options = parse(`--endpoint http://localhost/v1 --model m --profile llama-cpp ${flags}`);
  const settings = { delivery: "mp4", thinking: "off", optionProbabilities: true, extraBody: { seed: 1 } };
  expect(await settingsOf(options)).toEqual(settings);
  expect(targetOf(options).serving.profile).toBe("llama-cpp");
});

test("extra fields that are no JSON object are refused", async () => {
  expect(() => parse("--extra-body seed=1")).toThrow("Give a JSON object");
  await expect(settingsOf(parse("--extra-body [1]"))).rejects.toMatchObject({ reason: "SETTINGS_INVALID" });
});
