// The kinds of question that the writer is asked for, unless the user gives others.
import type { ProbeExample, ProbeTask } from "../../../../protos/types.ts";

function example(scene: string, question: string, answer: string, why?: string): ProbeExample {
  return { scene, question, answer, ...(why && { why }) };
}

export const DEFAULT_TASKS: ProbeTask[] = [
  {
    name: "OCR",
    definition: "Ask for text that can be read in the picture: on a sign, a label, a screen or clothing.",
    good: [
      example("a van parked outside a bakery", "What word is painted on the van's door?", "Hartley"),
      example("runners crossing a stone bridge", "What number does the leading runner wear?", "417"),
    ],
    bad: [
      example("a red octagonal road sign", "What does the sign say?", "Stop", "Anyone knows without looking."),
      example("a shop called Luna", "What is the name above the door?", "Luna", "The scene gives the answer."),
    ],
  },
  {
    name: "AP",
    definition: "Ask for the colour, pattern, shape or material of one thing that is plainly visible.",
    good: [
      example("a man repairing a bicycle in a yard", "What colour is his cap?", "Orange"),
      example("two children laying a table", "What pattern does the tablecloth have?", "Stripes"),
    ],
    bad: [
      example("a cow in a meadow", "What colour is the grass?", "Green", "It is the usual colour."),
      example("a furnished living room", "How does the sofa look?", "Cosy", "It is a matter of taste."),
    ],
  },
  {
    name: "OR",
    definition: "Ask which object has a given place or use in the scene. Several objects must be plausible.",
    good: [
      example("a woman working at a desk by a window", "What keeps her papers from blowing away?", "A stapler"),
      example("a boy climbing into a boat", "What does he carry in his left hand?", "A lantern"),
    ],
    bad: [
      example("a cook slicing onions", "What does she cut with?", "A knife", "The action implies the object."),
      example("a cluttered garage", "What is on the floor?", "A tyre", "Many answers are true."),
    ],
  },
  {
    name: "CP",
    definition:
      "Ask how many of something there are, or how often something happens. The number is exact, and at most ten.",
    good: [
      example("a waiter clearing a terrace table", "How many glasses does he put on his tray?", "5"),
      example("a canal with a footbridge", "How many boats are tied up on the left bank?", "3"),
    ],
    bad: [
      example("a car on a country road", "How many wheels does the car have?", "4", "It is common knowledge."),
      example("a full stadium", "How many people are there?", "Thousands", "They cannot be counted."),
    ],
  },
  {
    name: "RR",
    definition: "Ask where one thing is in relation to another, as the camera sees them.",
    good: [
      example("a cat and a suitcase in a hallway", "Where is the cat in relation to the suitcase?", "Behind it"),
      example("a market stall with fruit", "Where are the scales in relation to the melons?", "To their left"),
    ],
    bad: [
      example("a rider and a horse", "Where is the rider?", "On the horse", "It is the usual place."),
      example("two women in a cafe", "How are they related?", "Sisters", "The picture cannot show it."),
    ],
  },
  {
    name: "AR",
    definition: "Ask what someone or something does, or does next. The answer must take more than one frame to see.",
    good: [
      example("a man at a bus stop in the rain", "What does he do after closing his umbrella?", "He ties his shoe"),
      example("a forklift in a warehouse", "What does it do once it has lifted the crate?", "It turns on the spot"),
    ],
    bad: [
      example("a girl swimming in a pool", "What is she doing?", "Swimming", "The scene gives the answer."),
      example("a man leaving an office", "Why does he leave?", "He is late", "A motive cannot be seen."),
    ],
  },
];

/** Apart from the others, since one evaluation takes either questions with options or open-ended ones. */
export const DESCRIPTION_TASK: ProbeTask = {
  name: "description",
  definition: "Ask for a description of what happens. Answer in two or three sentences, with the events in order.",
  openEnded: true,
  good: [
    example(
      "a kitchen with a yellow kettle",
      "Describe what happens.",
      "A man in a grey apron fills the kettle at the sink. He sets it down, and takes two mugs from a shelf.",
    ),
  ],
  bad: [
    example("a dog catching a ball", "Describe what happens.", "A dog catches a ball.", "The scene gives the answer."),
  ],
};
