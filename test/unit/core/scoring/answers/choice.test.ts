import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { optionLetter } from "../../../../../core/evaluation/item.ts";
import { readChoice } from "../../../../../core/scoring/answers/choice.ts";

const THINGS = ["Cup", "Hat", "Key", "Map"];
const ECHO = "(A) Cup\n(B) Hat\n(C) Key\n(D) Map";

/** Each key is the choice that its replies make, or `none`. */
function reads(title, options, cases) {
  const rows = Object.entries(cases).flatMap(([choice, replies]) => replies.map((reply) => [reply, choice]));
  describe(title, () => {
    test.each(rows)("%j is %s", (reply, choice) => expect(readChoice(reply, options) ?? "none").toBe(choice));
  });
}

reads("plain answers", THINGS, {
  A: [
    "A",
    "a",
    "A.",
    "A Cup",
    "A because he drinks",
    "The answer is a.",
    "Answer: A since it is round",
    "A is correct",
  ],
  B: [
    ...[
      "B",
      "b.",
      "(B) Hat",
      "B) Hat",
      "B: Hat",
      "B-Hat",
      "B - Hat",
      "[B]",
      "'B'",
      " \r\nB\r\n",
      "Hat",
      "hat.",
      "Hat (B)",
    ],
    ...["Answer: B", "Answer:\n\nB", "Answer:B", "Option B", "The best option is B.", "It's B", "I think B.", "B?!B."],
    ...["I would go with B", "The answer is b because of the brim", "The man wears a hat.", "B, the hat", "Probably B"],
    ...["The answer to this question is most likely option (B).", "The man is wearing (B) Hat.", "Assistant: B"],
    ...["答案是B", "答案：Ｂ。", "（Ｂ）", "选B", "正解はBです", "La respuesta es B", "\ufeffB\u200b"],
  ],
  none: ["", " ", "Cannot determine", "E", "The answer is E", "!!!!", "Connection error.", "AB", "N/A", "Hatch"],
});

reads("markup and reasoning", THINGS, {
  B: [
    ...[
      "**B**",
      "__B__",
      "`B`",
      "### B",
      "<b>B</b>",
      "<B>",
      "**Answer:** B",
      "B<|im_end|>",
      "B</s>",
      "He wears **B**.",
    ],
    ...["\\boxed{B}", "$\\boxed{\\text{B}}$", "\\[ \\boxed{\\textbf{(B)}\\ Hat} \\]", "A cup? A key? \\boxed{B}"],
    ...['{"answer":"B"}', '```json\n{"reason": "a cup is near", "final_answer": "B"}\n```', '{"choice": "Hat"}'],
    ...["<think>A or C?</think>B", "The answer is A.</think>\nB", "◁think▷Answer: A◁/think▷B", "B<think>Or C"],
    ...["<|begin_of_box|>B<|end_of_box|>", "<think>C</think><answer>\nB\n</answer>"],
    "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>B",
  ],
  none: ["<think>The answer is B", "<think>The answer is B</think>", "\\boxed{A} or \\boxed{B}"],
});

const MARKERS = [
  ["<|channel>thought\n", "<channel|>"],
  ["<mm:think>", "</mm:think>"],
  ["<ifm|think_fast>", "</ifm|think_fast>"],
  ["<think:0a1b>", "</think:0a1b>"],
  ["[THINK]", "[/THINK]"],
  ["<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"],
  ["<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"],
  ["<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"],
  ["<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"],
  ["to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"],
  ["<|channel|>analysis<|message|>", "assistantfinal"],
  ["Here is my thought process:", "Here's my response:"],
];

reads("each family's reasoning", THINGS, {
  B: [
    ...MARKERS.flatMap(([start, end]) => [`${start}The answer is A.${end}B`, `The answer is A.${end}B`]),
    "<think>The answer is A. <answer>B</answer>",
    "<think><answer>A</answer></think>B",
    "B. Here is my thought process: it has a brim.",
  ],
  none: [...MARKERS.map(([start]) => `${start}The answer is A.`), "<think>Hm. <answer>B"],
});

reads("denied lists", THINGS, {
  B: ["It is not a cup, it is a hat.", "No cup, just a hat", "He wears a hat. I see no cup, shiny key, or old map."],
  none: [
    "I see no cup on the shelf, brass ring, or map anywhere.",
    "I see no ring, old map, or coin.",
    "It is dark, nor is there any evidence that he is holding a key.",
  ],
});

reads("prose that argues", ["rising", "sinking", "staying level"], {
  A: [
    "The kite is rising. A sinking kite would lose its tail.",
    "The kite is rising. The other choices, like sinking or staying level, fit badly.",
    "The kite is rising. This is clear from the roofs, which are sinking out of view.",
    "The kite rises.",
  ],
  B: [
    "The kite is rising. This is clear from the roofs. So the answer is B.",
    "The kite is rising. This is clear from the roofs. Wait, it is sinking.",
  ],
  none: [
    "The kite is rising. Then it is sinking.",
    "A rising kite would pull. A sinking kite would not.",
    "There is a sink.",
  ],
});

reads(
  "options in other words",
  ["opening an umbrella", "folding an umbrella", "jogging from left to right", "a u-turn"],
  {
    A: ["She opens her big umbrella.", "The woman is opening the umbrella in the rain."],
    C: ["He jogs slowly from the left to the right."],
    none: [
      "She never opens her umbrella.",
      "She might open her umbrella.",
      "Does she open her umbrella?",
      "She opens her umbrella and folds it.",
      "She opens the door while holding an umbrella.",
      "He jogs from right to left.",
    ],
  },
);

reads("tense and voice", ["painting the wall", "cleaning the wall", "opening the door"], {
  A: ["The wall is being painted."],
  C: ["The man opened the door."],
  none: ["The wall is painted.", "The wall is not being painted.", "The door is open."],
});

reads("motion", ["spinning clockwise", "spinning counter-clockwise", "moving left", "upwards", "rotating"], {
  B: ["The disc is moving counter-clockwise.", "It spins anticlockwise.", "It spins counter clockwise."],
  C: ["The car travels towards the left side of the frame."],
  D: ["The balloon drifts upward."],
  none: ["It is moving.", "The car on the left is parked.", "It does not go left."],
});

reads("spellings of a direction", ["counterclockwise", "clockwise", "still"], {
  A: ["It turns counter-clockwise.", "It turns anti clockwise."],
  B: ["It turns clockwise."],
});

reads("hyphens", ["fast forward", "clockwise", "time-lapse"], {
  A: ["It plays in fast-forward."],
  C: ["It is a time lapse."],
  none: ["It turns counter-clockwise."],
});

reads("letters that are words", THINGS, {
  C: [
    "A man is holding a key, so C",
    "A key",
    "The answer is a key.",
    "Answer: A key",
    "A man holds a key.",
    "I say C",
  ],
  none: [
    ...["A man walks by.", "Answer: A man walks by.", "The answer is a bit unclear", "He wears an A-line coat"],
    ...["He takes vitamin C.", "They meet at Gate B at 9 a.m.", "It is 20 °C.", "A B-movie", "Washington, D.C."],
  ],
});

reads("nine options or more", "red green blue pink grey black white brown gold teal".split(" "), {
  B: ["I think it is B", "I believe the answer is B.", "I'd say green", "B. I am sure.", "I choose B"],
  I: ["I", "I.", "(I)", "The answer is I because it shines", "I is correct", "I think I would pick option I here"],
  none: ["I cannot tell", "I'm not sure", "Answer: I do not know", "I see a car"],
});

reads("denials", THINGS, {
  B: [
    ...[
      "The answer is B because A is wrong",
      "The answer is B, A is wrong",
      "B, not A",
      "Not A. B.",
      "It's not A, it's B",
    ],
    ...["A is wrong. B is correct. C is wrong.", "A, C and D are incorrect, so B.", "A hat rather than a cup"],
    ...["He holds no key but wears a hat", "I am not sure, but the answer is B", "B. The key is on the table."],
    ...["The thing that is not shown is B.", "B. The hat is not shown.", "The answer is B. B is not in the video."],
    ...["If the answer is A, he would drink. He does not, so B.", "Answer: B\nA tempting answer is C."],
  ],
  none: [
    ...["Not B", "The answer is not B", "B is incorrect", "It can't be B.", "I don't think the answer is B", "不是B"],
    ...["There is no hat.", "He is not wearing a hat", "Neither A nor B", "Is it B? No.", "The hat is not visible"],
    ...["I cannot tell whether it is a hat", "I see a hat, but I cannot determine the answer", "None of the above"],
  ],
});

reads("changed minds", THINGS, {
  C: [
    ...["The answer is B. Wait, no, C.", "B. Actually, it's C.", "Answer: A\nLet me look again.\nFinal answer: C"],
    ...["B is correct. Wait, C is correct.", "I first thought it was B, but the answer is C", "B. No, B is wrong. C."],
    "C\n\nQuestion: What does he wear?\nAnswer: B",
  ],
  none: ["The answer is B. No, B is wrong.", "The answer is B. Wait, he may be holding a key"],
});

reads("more than one option", THINGS, {
  none: [
    ...["A or B", "A/B", "A, B", "A and C", "A B C D", "B\nC", "The answer is A or B.", "Answer: (A) Cup or (B) Hat"],
    ...[
      "B, maybe C",
      "Hat or key",
      "He has a hat and a key",
      "A is correct. B is correct.",
      "Both A and B are correct",
    ],
    ...["B. Key", "(B) Key", "The answer is B (Key).", "Key (B)", "(E) Hat", "B or E", "The answer is B (or C)"],
  ],
});

reads("echoed options", THINGS, {
  B: [
    ...[`${ECHO}\nB`, `${ECHO}\n\n(B) Hat`, `${ECHO}\nAnswer: B`, `B\n${ECHO}`, `${ECHO}\nThe man wears a hat.`],
    "A. Cup - incorrect\nB. Hat - correct\nC. Key - incorrect\nD. Map - incorrect",
    "B. Hat\n\nThe others:\n- A. Cup: not seen\n- C. Key: not seen\n- D. Map: not seen",
    "Question: What is worn?\nAnswer: B",
  ],
  none: [ECHO, `Options: ${ECHO}`, ECHO.replaceAll("\n", " "), `Answer:\n${ECHO}`, "A. Cup\nB. Hat", "(A, B, C, D)"],
});

reads("options that are numbers", ["3", "1", "12", "2"], {
  A: ["3", "3.", "Three", "There are 3 cups.", "A. 3", "In frame 2 there are 3", "1. Look closely.\n2. Count: 3"],
  C: ["12", "C", "(C) 12"],
  none: ["13", "3.5", "0.3", "-3", "1,000", "2 or 3", "2-3", "At 12:30", "Option 2", "The one on the left", "B. 3"],
});

reads("options that are letters", ["B", "A", "X", "C"], {
  A: ["A", "(A) B", "A. B", "The answer is A"],
  C: ["C", "X", "(C) X", 'The sign shows "X".'],
  none: ["(A) C", 'The sign shows "B".', "The letter on the sign is B."],
});

reads("options inside each other", ["Red", "Red car", "A dark red car.", "Both A and B"], {
  A: ["Red", "It is red."],
  B: ["Red car", "B. Red car", "It is a red car"],
  C: ["A dark red car", "dark red car", "The answer is A dark red car."],
  D: ["Both A and B", "D. Both A and B", "The answer is both A and B"],
  none: ["A. Red car", "Bored"],
});

reads("options that sound like doubt", ["Yes", "No", "Cannot be determined"], {
  A: ["Yes, he does.", "A. Yes"],
  B: ["No", "No, he does not.", "B: No", "B - No", "The answer is no."],
  C: ["Cannot be determined", "It cannot be determined from the video."],
  none: ["I have no idea", "Yes and no"],
});

reads("phrasings that mislead", THINGS, {
  A: ["A: Cup"],
  B: [
    "A: B",
    "A: The man wears a hat.",
    "A) no\nB) yes",
    "Based on the video, B.",
    "This corresponds to B.",
    "There is no doubt the answer is B",
    "A seems plausible, but B is better.",
    '{"answer":"B","explanation":"One might say the answer is A"}',
  ],
  none: ["I doubt the answer is B", "It could be A. It could be B.", '{"answer":"unknown","reason":"I see a hat"}'],
});

reads("options with the same text", ["Hat", "Hat", "Key"], { B: ["B", "B. Hat"], none: ["Hat"] });

describe("for any options", () => {
  const settings = { seed: 1, numRuns: 400 };
  const anyText = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }), fc.constantFrom("A", "b", "I", "1", "No"));
  const phrase = fc
    .array(fc.constantFrom("red", "car", "dog", "runs", "7", "slowly", "café"), { minLength: 1, maxLength: 3 })
    .map((words) => words.join(" "));
  const item = (text) =>
    fc
      .tuple(fc.uniqueArray(text, { minLength: 2, maxLength: 26 }), fc.nat())
      .map(([options, pick]) => [options, optionLetter(pick % options.length), options[pick % options.length]]);

  test("a bare letter is that letter", () => {
    const property = fc.property(item(anyText), ([options, letter]) => {
      expect(readChoice(letter, options)).toBe(letter);
    });
    fc.assert(property, settings);
  });

  test("every usual form gives the same choice, whatever the reasoning before it", () => {
    const property = fc.property(item(phrase), fc.string(), ([options, letter, text], thought) => {
      const forms = [text, `(${letter}) ${text}`, `${letter}. ${text}`, `**${letter}**`, `The answer is ${letter}.`];
      for (const form of forms) expect(readChoice(`<think>${thought}</think>${form}`, options)).toBe(letter);
    });
    fc.assert(property, settings);
  });

  test("an echo of the options chooses nothing", () => {
    const property = fc.property(item(phrase), ([options, letter]) => {
      const echo = options.map((text, index) => `(${optionLetter(index)}) ${text}`).join("\n");
      expect(readChoice(echo, options)).toBeUndefined();
      expect(readChoice(`${echo}\nAnswer: ${letter}`, options)).toBe(letter);
    });
    fc.assert(property, settings);
  });

  test("a choice is always one of the options", () => {
    const reply = fc.array(fc.oneof(anyText, fc.constantFrom("Answer: ", "Z", "(E)", " or ", "\n", "\\boxed{")));
    const property = fc.property(item(anyText), reply, ([options], pieces) => {
      expect([undefined, ...range(options.length).map(optionLetter)]).toContain(readChoice(pieces.join(""), options));
    });
    fc.assert(property, settings);
  });
});

// A reader that is quadratic would not get through these before the test's deadline.
test.each([
  " ",
  "\n",
  "A ",
  "(",
  "*",
  "_",
  "not hat ",
  "the answer is ",
  "\\boxed{",
  "</think>",
  "<|",
  "A. Cup\n",
  "b, ",
  "no cup, ",
  "cups ",
])("finds the answer after 200 kB of %j", (piece) =>
  expect(readChoice(`${piece.repeat(200_000 / piece.length)}.\nFinal answer: C`, THINGS)).toBe("C"),
);
