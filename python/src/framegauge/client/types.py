"""Generated from the .proto files by `make generate`."""

from __future__ import annotations

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict


class AblationChanges(TypedDict):
    """Pooled over items. Each effect is the accuracy under `full` minus that under the condition that takes its factor away."""
    byCondition: list[ConditionChange]
    visionEffect: NotRequired[Change]
    framesEffect: NotRequired[Change]
    orderEffect: NotRequired[Change]
    directionEffect: NotRequired[Change]


class AblationCondition(TypedDict):
    condition: str
    accuracy: float
    interval: NotRequired[Interval]


class AblationEffect(TypedDict):
    factor: AblationFactor
    condition: str
    difference: float
    """Accuracy under `full` minus that under the condition, in points."""
    interval: NotRequired[Interval]
    verdict: EffectVerdict
    lowerBound: NotRequired[float]
    """One-sided, at 0.05 divided by 4."""
    upperBound: NotRequired[float]
    """One-sided, at 0.05."""
    lost: int
    """Items that are correct under `full` and not under the condition, or whose score drops by 25 points or more."""
    gained: int
    """The other way round. Luck alone flips as many each way."""


AblationFactor = Literal["vision", "frames", "order", "direction"]


class AblationReport(TypedDict):
    """Whether the model uses the video, several frames, their order and their direction. Scores are in percent, pooled over items, and intervals are 95%, by clip. With open-ended items an accuracy is the mean score."""
    items: int
    clips: int
    conditions: list[AblationCondition]
    """full, text, single, shuffled and reversed, or those of them that the results have."""
    effects: list[AblationEffect]
    """One for each condition beside `full`."""
    chanceAccuracy: NotRequired[float]
    """What guessing, or repeating one letter, would score."""
    obstacle: NotRequired[Obstacle]
    """Why the effects have no verdict, or are uninformative."""
    byTask: list[TaskAblation]
    continuous: bool
    """The items that are open-ended have scores, and are neither correct nor wrong."""
    subsetItems: NotRequired[int]
    """Items that need several frames and their order, which `ExportSubset` gives as a dataset."""


class AblationStanding(TypedDict):
    """As in AblationReport."""
    fullAccuracy: NotRequired[float]
    visionEffect: NotRequired[float]
    framesEffect: NotRequired[float]
    orderEffect: NotRequired[float]
    directionEffect: NotRequired[float]


class Agreement(TypedDict):
    name: str
    """A condition, or `trajectory`, `class`, `confused`, `overwritten`, `terminal-regression` or `best-condition`."""
    agreement: float
    interval: NotRequired[Interval]
    differing: int
    kappa: NotRequired[float]
    """Cohen's κ, which discounts the agreement that a rare label has by chance."""


class Alternatives(TypedDict):
    """Ways to spend one cost: on frames or on pixels, or by different sampling policies."""
    conditions: list[str]
    accuracies: list[float]
    oracle: float
    oracleCorrect: NotRequired[int]
    headroom: float
    headroomInterval: NotRequired[Interval]
    sensitivity: float
    """Items whose score depends on the choice; a continuous one by a point or more."""
    sensitive: int
    sensitivityInterval: NotRequired[Interval]
    regressions: int
    """Items that are worse under the first condition than at some lower cost."""
    recovered: int
    """Those of them that another of the conditions restores."""


AnswerForm = Literal["letter", "text", "index0", "index1"]


class Audit(TypedDict):
    """Which items get worse, and why. A position evaluation has `losses`, and its `curve`, `risk`, `selectors` and `cases` are empty. Scores and shares are in percent, and intervals are 95%, by video."""
    provenance: Provenance
    seed: int
    items: int
    """Those with a reply under the whole grid."""
    videos: int
    conditions: list[str]
    curve: CurveCheck
    replication: NotRequired[Replication]
    risk: RiskFactors
    selectors: Selectors
    cases: CaseTable
    warnings: list[Warning]
    losses: NotRequired[LossAudit]


class AuditCase(TypedDict):
    signature: str
    item: str
    clip: str
    task: str
    question: NotRequired[str]
    options: list[str]
    truth: NotRequired[str]
    scores: list[float]
    """Under each of the audit's conditions, from 0 to 1."""
    trials: list[CaseTrial]
    """The trials that show the signature: the better one first, then the worse, then any other sampling of it."""


class BaselineResults(TypedDict):
    """What a comparison needs of a results file."""
    provenance: Provenance
    items: NotRequired[list[MarkedItem]]


class BenchmarkReport(TypedDict):
    """A benchmark's own figure, under each condition."""
    recipe: Recipe
    title: str
    """Its name, and how it averages, in words."""
    scores: list[BenchmarkScore]


class BenchmarkScore(TypedDict):
    condition: str
    score: float
    groups: list[GroupScore]
    """Its usual breakdown, such as by duration, in order."""


BiasVerdict = Literal["biased", "not-detected", "uninformative", "insufficient-data"]


class BlindFigures(TypedDict):
    items: int
    accuracy: float
    interval: NotRequired[Interval]
    """Needs ten clips or more."""
    chanceAccuracy: NotRequired[float]
    """What guessing, or giving the model's favourite letters, would score. Open-ended items have none."""
    aboveChance: NotRequired[bool]
    """At 99% confidence. Absent where there are too few clips or answers to tell."""
    unanswered: float
    """The percentage of replies that hold no answer."""


class BlindReport(TypedDict):
    """What a model scores when it is shown no video."""
    overall: BlindFigures
    """The unweighted mean over tasks, so that it stands beside S_meta."""
    byTask: dict[str, BlindFigures]


class Board(TypedDict):
    """Checkpoints that were evaluated on one dataset with the same settings. Each has one row."""
    dataset: str
    """The dataset's name."""
    datasetDigest: str
    settings: Settings
    label: str
    """The settings that are not the defaults, in words."""
    ranked: list[BoardRow]
    """Best first: by CM or, in the budget protocol, by the best fixed budget's accuracy."""
    unranked: list[BoardRow]


class BoardRow(TypedDict):
    rank: NotRequired[int]
    """From 1. Rows that tie share it."""
    unrankedReason: NotRequired[UnrankedReason]
    model: str
    checkpoint: str
    evaluation: str
    calibration: bool
    """True when the answers are the calibration server's: a planted curve, not a real model's."""
    items: int
    position: NotRequired[PositionStanding]
    budget: NotRequired[BudgetStanding]
    ablation: NotRequired[AblationStanding]
    explain: NotRequired[ExplainStanding]


class Breakdown(TypedDict):
    """The mean accuracy of each task, or of each value of a stratum, pooled over its items."""
    reference: NotRequired[str]
    """What the changes are against: the pinned baseline, or else the earliest checkpoint with these settings."""
    groups: list[GroupFigures]


class BudgetCell(TypedDict):
    """The rows of one condition."""
    condition: str
    role: CellRole
    items: int
    """Those with a reply."""
    accuracy: NotRequired[float]
    """On those items, which may be others than the grid's."""
    missing: NamedItems
    duplicate: NamedItems
    failed: NamedItems
    clean: bool
    """No row is missing, repeated or failed."""


class BudgetChanges(TypedDict):
    """Pooled over items. With open-ended items an accuracy is the mean score."""
    byCondition: list[ConditionChange]
    bestFixed: NotRequired[Change]
    """These two never have an interval."""
    headroom: NotRequired[Change]
    oracle: NotRequired[Change]
    confusion: NotRequired[Change]
    """These two are for multiple choice."""
    textOverwrite: NotRequired[Change]
    regressionRate: NotRequired[Change]
    """For open-ended items: the share whose score drops by 5 points or more at a higher cost."""


class BudgetCondition(TypedDict):
    condition: str
    accuracy: NotRequired[float]
    """The mean score. Absent when no item has a result under every condition."""
    interval: NotRequired[Interval]
    correct: NotRequired[int]
    frames: float
    """For a rate, the mean over items."""
    cost: float
    """Frames × the pixel cap."""
    textOverwrite: NotRequired[float]
    """Items that are correct with `text` and wrong here."""
    bestFor: int
    """Items whose best condition this is: the cheapest with their highest score, if that is above 0."""


class BudgetCounts(TypedDict):
    """The items behind the shares."""
    oracle: int
    confused: int
    overwritten: int
    terminalRegressions: int


class BudgetIntervals(TypedDict):
    """By the delete-one-clip jackknife. Absent with fewer than 10 clips."""
    bestFixed: NotRequired[Interval]
    oracle: NotRequired[Interval]
    headroom: NotRequired[Interval]
    confusion: NotRequired[Interval]
    textOverwrite: NotRequired[Interval]
    terminalRegression: NotRequired[Interval]


class BudgetReport(TypedDict):
    """Which items get worse with more frames. Scores and shares are in percent, pooled over items. Figures that speak of correct and wrong are absent when the scores are continuous."""
    items: int
    clips: int
    conditions: list[BudgetCondition]
    """The grid, from the lowest cost to the highest."""
    bestFixed: NotRequired[float]
    """The accuracy of the best single condition."""
    bestFixedCondition: NotRequired[str]
    """The cheapest condition that has it."""
    oracle: NotRequired[float]
    """Items that are correct under any condition; for continuous scores, the mean of each item's best."""
    headroom: NotRequired[float]
    """Oracle minus best fixed, in points: the oracle gap."""
    headroomWithoutText: NotRequired[float]
    """The same among the visual conditions. Absent when the grid has no `text`."""
    confusion: NotRequired[float]
    """Items that are correct at some cost and wrong at a strictly higher one."""
    textOverwrite: NotRequired[float]
    """Items that are correct with `text` and wrong under some visual condition."""
    terminalRegression: NotRequired[float]
    """Items that are wrong at the highest cost and correct at a lower one."""
    counts: NotRequired[BudgetCounts]
    intervals: BudgetIntervals
    ladder: list[str]
    """One condition for each cost. Churn and trajectories follow it, since equal costs have no order."""
    churn: list[Churn]
    classes: list[ClassCount]
    trajectories: list[TrajectoryCount]
    """Those that occur, up to the 256 commonest."""
    regressions: list[RegressionRate]
    """For continuous scores."""
    equalCost: list[Alternatives]
    sampling: list[Alternatives]
    byStratum: list[BudgetStratum]
    repeatControl: NotRequired[RepeatControl]
    optionCoverage: list[OptionCoverage]
    cascades: NotRequired[Cascades]
    cells: list[BudgetCell]
    """Every condition's rows, also those of the repeat control and of tagged fallbacks."""
    clean: bool
    """True when every cell is."""
    continuous: bool
    """The scores run from 0 to 1, as those of open-ended items do."""
    source: NotRequired[str]
    """Where the frames came from: raw, cache, or a file's own word."""
    uninformative: bool
    """The model is at chance, or gives too few answers. Its figures mean nothing, and must not pass a gate."""
    obstacle: NotRequired[Obstacle]
    """Why it is uninformative, or why there are no intervals."""
    chanceAccuracy: NotRequired[float]
    """The accuracy that the best visual condition's answers would reach without looking."""
    unanswered: NotRequired[float]
    """The visual conditions' replies that hold no answer."""


class BudgetShape(TypedDict):
    condition: str
    frames: int
    frameWidth: int
    frameHeight: int


class BudgetStanding(TypedDict):
    """As in BudgetReport."""
    bestFixed: NotRequired[float]
    oracle: NotRequired[float]
    headroom: NotRequired[float]
    confusion: NotRequired[float]


class BudgetStratum(TypedDict):
    """The figures of BudgetReport, for the items that share one value."""
    stratum: str
    """`task`, a column of the dataset, `video length` or `reference length`."""
    value: str
    items: int
    clips: int
    conditions: list[BudgetCondition]
    bestFixed: NotRequired[float]
    bestFixedCondition: NotRequired[str]
    oracle: NotRequired[float]
    headroom: NotRequired[float]
    headroomWithoutText: NotRequired[float]
    confusion: NotRequired[float]
    textOverwrite: NotRequired[float]
    terminalRegression: NotRequired[float]
    counts: NotRequired[BudgetCounts]
    intervals: BudgetIntervals
    churn: list[Churn]
    classes: list[ClassCount]
    regressions: list[RegressionRate]
    equalCost: list[Alternatives]
    sampling: list[Alternatives]


class Cascade(TypedDict):
    """A way to spend frames, replayed on the stored grid. Costs are means over items."""
    name: str
    """Such as agree(16f, 32f) → 128f."""
    rule: CascadeRule
    stages: list[str]
    threshold: NotRequired[float]
    axis: NotRequired[CascadeAxis]
    accuracy: float
    correct: NotRequired[int]
    stopped: int
    """Items that stop before the last stage."""
    stopRate: float
    sharedFrames: float
    """Of the last stage reached."""
    sharedCost: float
    paidFrames: float
    """Of all stages reached: what a stateless server charges."""
    paidCost: float


CascadeAxis = Literal["frames", "resolution", "both"]


CascadeRule = Literal["fixed", "agreement", "margin", "oracle-gated"]


class Cascades(TypedDict):
    policies: list[Cascade]
    """The fixed conditions, the frontiers, and of each rule the 40 most accurate others."""
    tried: int
    paidFrontier: list[str]
    """By rising cost, the names of the policies that nothing as cheap beats. Oracle-gated ones do not compete."""
    sharedFrontier: list[str]
    maxLoss: float
    """The accuracy, in points, that a recommendation may give up."""
    recommendation: NotRequired[Recommendation]
    """By paid cost. It needs 20 clips, and a model that is informative."""
    sharedRecommendation: NotRequired[Recommendation]
    """By shared cost, for a server that keeps the frames of earlier stages."""


class CaseTable(TypedDict):
    signatures: list[Signature]
    cases: list[AuditCase]


class CaseTrial(TypedDict):
    condition: str
    trial: str
    """For GetTrial and GetContactSheet."""
    outcome: Outcome
    score: float
    choice: NotRequired[str]
    frames: int
    """0 for `text`, which has no contact sheet."""


Cause = Literal["finding", "mixing", "reading"]


class CausePart(TypedDict):
    cause: Cause
    points: float
    interval: Interval
    named: bool
    """It is clearly more than a fifth of the loss."""


CellRole = Literal["grid", "repeat", "fallback", "uncosted"]


class Change(TypedDict):
    """A figure of the paired items."""
    baseline: float
    candidate: float
    difference: float
    """The candidate's minus the baseline's."""
    interval: NotRequired[Interval]
    """Of the difference. Absent with too few clips, and for the figures that have no valid one."""


class Changes(TypedDict):
    """A figure that is undefined on either side is absent."""
    sMeta: NotRequired[Change]
    pMean: NotRequired[Change]
    middleDip: NotRequired[Change]
    tilt: NotRequired[Change]
    """Above 0 where the first positions do better than the last."""
    correctedPVar: NotRequired[Change]
    pVar: NotRequired[Change]
    """These four never have an interval."""
    pRan: NotRequired[Change]
    composite: NotRequired[Change]
    worstPosition: NotRequired[Change]
    byPosition: list[PositionChange]
    meanAccuracy: NotRequired[Change]
    """The mean over the positions, or over the budgets that show frames."""
    budget: NotRequired[BudgetChanges]
    """In the budget protocol, which has none of the figures of positions."""
    unparsed: NotRequired[Change]
    """The shares of replies without an answer."""
    truncated: NotRequired[Change]
    refused: NotRequired[Change]
    ablation: NotRequired[AblationChanges]
    explain: NotRequired[ExplainChanges]


class CheckEndpointsRequest(TypedDict):
    model: str
    serving: Serving
    weights: NotRequired[Weights]
    """Checks that the launcher would take them, in place of the endpoints."""
    withoutDefaultKey: NotRequired[bool]
    """Checks them as for a judge or a captioner, which do not get FRAMEGAUGE_MODEL_API_KEY."""


CheckName = Literal["model", "settings", "images", "freshness", "repeat", "order", "frames", "fit", "times"]


CheckResult = Literal["passed", "warning", "fault", "skipped"]


CheckRole = Literal["main", "part"]


class Checkpoint(TypedDict):
    """One set of weights. Its stored replies are reused, so other weights need another name."""
    model: str
    name: str
    step: NotRequired[int]
    """The training step, which orders a model's checkpoints."""
    labels: dict[str, str]
    serving: Serving
    createTime: str
    weights: NotRequired[Weights]
    fingerprint: NotRequired[str]
    parent: NotRequired[str]


class CheckpointName(TypedDict):
    model: str
    checkpoint: str


class Choices(TypedDict):
    """What the results of an explanation's earlier stages decided about its later ones."""
    stage: int
    """How many stages have ended."""
    firstHalf: NotRequired[list[int]]
    """The weak positions of each half of the clips, which are the worst in the other half."""
    secondHalf: NotRequired[list[int]]
    hasLoss: bool
    remedies: NotRequired[list[Remedy]]
    """Those that are tried on the first half."""
    remedy: NotRequired[Remedy]
    """The one that is measured on the second half."""


Churn = TypedDict("Churn", {"from": "str", "to": "str", "wrongToCorrect": "int", "correctToWrong": "int", "stayedCorrect": "int", "stayedWrong": "int"})


class ClassCount(TypedDict):
    trajectoryClass: TrajectoryClass
    items: int


class Clip(TypedDict):
    """Frames of one video, in the order shown."""
    video: str
    frames: list[Frame]
    size: NotRequired[FrameSize]
    start: NotRequired[float]
    """The part of the video that the frames were sampled from, in seconds."""
    end: NotRequired[float]


class CollectStorageRequest(TypedDict):
    dryRun: NotRequired[bool]
    """Only counts."""
    unusedDays: NotRequired[float]
    """Spares what was written or reused within this many days. Default 7. Uploads and drafts are spared for at least 1."""
    keepUploads: NotRequired[bool]
    """For a store that holds another server's uploads."""


class CollectedFiles(TypedDict):
    kind: str
    """frames, mp4s, frame-index, clip-measures, uploads or drafts."""
    freed: FileCount
    kept: FileCount


class Collection(TypedDict):
    """What was freed or, in a dry run, would be."""
    dryRun: bool
    cutoffTime: str
    """Whatever was written or reused since then is kept."""
    kinds: list[CollectedFiles]


class ColumnMapping(TypedDict):
    """The columns that hold each part of an item. `question`, `answer` and `video` default to those names."""
    question: NotRequired[str]
    options: NotRequired[list[str]]
    """One column with a list, or one for each option. Without any, the options are the question's last lines, if any."""
    answer: NotRequired[str]
    answerAs: NotRequired[AnswerForm]
    """Default: a letter or an option's text, where only one reading is possible."""
    video: NotRequired[str]
    id: NotRequired[str]
    """Default: the file's name and the row's place."""
    task: NotRequired[str]
    start: NotRequired[str]
    """In seconds."""
    end: NotRequired[str]


class Comparison(TypedDict):
    """A candidate held against a baseline, item by item, and against a gate."""
    id: NotRequired[str]
    """A comparison that the server stores has an id and a time."""
    createTime: NotRequired[str]
    baseline: NotRequired[Provenance]
    """Absent when the gate holds fixed bounds alone."""
    candidate: Provenance
    gate: GateResult
    items: int
    """Items that have a result under every compared condition, on both sides."""
    itemsLeftOut: int
    warnings: list[Warning]
    overall: NotRequired[Changes]
    byTask: list[TaskChanges]
    flips: NotRequired[Flips]


class ConditionChange(TypedDict):
    condition: str
    accuracy: Change


class ConditionValidation(TypedDict):
    condition: str
    accuracy: float
    answered: int
    """The replies that chose an option."""
    pValue: NotRequired[float]
    """How often even guesses in place of those replies would do as well. Not corrected."""


Context = Literal["multi-video", "template", "short-video", "long-video", "long-text", "interleaved"]


class ContextLength(TypedDict):
    positions: int
    """Segments in the context, the probe included."""
    atPositions: NotRequired[list[int]]
    """Default: all."""


class ContextSize(TypedDict):
    segments: int
    frames: NotRequired[int]
    """Absent where some segments are text."""
    tokens: NotRequired[int]
    """The mean prompt, as the server counted it."""


class CreateCheckpointRequest(TypedDict):
    model: str
    name: str
    step: NotRequired[int]
    labels: NotRequired[dict[str, str]]
    serving: NotRequired[Serving]
    """Give its endpoints here, or else give `weights`."""
    weights: NotRequired[Weights]
    fingerprint: NotRequired[str]
    """Any text that differs for other weights, such as their hash. The same name with another is a conflict."""
    parent: NotRequired[str]
    """The checkpoint of this model to hold it against. Default: the nearest earlier step that was evaluated."""
    skipSuite: NotRequired[bool]
    """Only register it, although its model has a suite."""


class CreateComparisonRequest(TypedDict):
    baseline: NotRequired[str]
    """An evaluation's id. A gate of fixed bounds needs none."""
    candidate: str
    """An evaluation's id."""
    gate: NotRequired[Gate]
    commonPart: NotRequired[bool]
    """Compare evaluations that differ in dataset or settings on what they have in common."""
    maxFlips: NotRequired[int]
    """The most flipped items to list. Default 100, at most 10,000."""


class CreateDatasetRequest(TypedDict):
    """Give either `path` and `videos`, or `upload`."""
    name: NotRequired[str]
    """Default: the file's name without its extension, followed by any filter."""
    path: NotRequired[str]
    """The dataset file, or a folder of tables, as an absolute path on the server."""
    videos: NotRequired[str]
    """The folder that holds the videos, as an absolute path on the server."""
    upload: NotRequired[UploadedDataset]
    where: NotRequired[dict[str, str]]
    """Registers only such items, as in an evaluation's settings. The others' videos need not be there."""
    skipBadRows: NotRequired[bool]
    """Goes on without unusable rows, and names each in a warning."""
    backgrounds: NotRequired[str]
    """With `path`: a folder of background videos, as an absolute path on the server."""
    passages: NotRequired[str]
    """With `path`: a file of passages, as an absolute path on the server."""
    subtitles: NotRequired[str]
    """With `path`: a folder of subtitles for Video-MME or LongVideoBench, as an absolute path on the server."""
    columns: NotRequired[ColumnMapping]
    """For a table in no format that framegauge knows."""
    keepHiddenAnswers: NotRequired[bool]
    """Keeps the rows whose answer a test set hides. They are asked, and their trials end as `failed`, with a reply."""


class CreateEvaluationRequest(TypedDict):
    model: str
    checkpoint: str
    dataset: str
    """An id or a name."""
    settings: NotRequired[Settings]
    spendingCap: NotRequired[float]
    """Pauses the evaluation once its calls have cost this much. The checkpoint, its judge or its captioner needs a price."""
    skipPreflight: NotRequired[bool]
    """Leaves out the checks of the model server. The report then says so."""
    stopEarly: NotRequired[EarlyStop]
    """Cancels it after a third of its trials, with the reason GATE_FAILED, if this gate has failed by then."""
    passEarly: NotRequired[EarlyStop]
    """Cancels it, with the reason GATE_PASSED, at the first planned look that passes this gate. With both, one may be empty."""


class CreateKeyRequest(TypedDict):
    role: Role
    name: NotRequired[str]
    """Who or what uses it."""


class CreateModelRequest(TypedDict):
    name: str


class CreateProbeBuildRequest(TypedDict):
    """Give either `videos` or `uploads`."""
    name: NotRequired[str]
    """Also the name of the resulting dataset. Default: built-probes."""
    videos: NotRequired[str]
    """A folder of videos, as an absolute path on the server."""
    uploads: NotRequired[dict[str, str]]
    """The SHA-256 of each uploaded video, by its name."""
    captioner: CheckpointName
    """Describes each frame."""
    writer: NotRequired[CheckpointName]
    """Writes questions and distractors, and is the blind model. Default: the captioner."""
    checker: NotRequired[CheckpointName]
    """Checks each answer against the frames. Default: the captioner."""
    settings: NotRequired[ProbeSettings]
    spendingCap: NotRequired[float]
    """Stops the build, with the reason SPENDING_CAP_REACHED, once it has cost this much. Create it again to go on."""


class CreateSweepRequest(TypedDict):
    name: NotRequired[str]
    """Default: the dataset's name."""
    dataset: str
    """An id or a name."""
    settings: NotRequired[Settings]
    """What the runs have in common."""
    checkpoints: NotRequired[list[SweepCheckpoint]]
    """Each makes every run."""
    axes: NotRequired[SweepAxes]
    crossed: NotRequired[bool]
    """Runs every combination of the axes. Default: each axis alone, with the others as in `settings`."""
    skipPreflight: NotRequired[bool]
    """As in CreateEvaluationRequest."""
    spendingCap: NotRequired[float]
    """Pauses every run once they have cost this much together."""


class CreateWebhookRequest(TypedDict):
    url: NotRequired[str]
    """Stored and shown, so it may hold no user, password or query."""
    urlEnv: NotRequired[str]
    """In place of `url`: the server's variable that holds a URL with credentials."""
    secretEnv: str
    """The server's variable that holds the signing secret, which is `whsec_` and 24 to 64 bytes in base64. During a rotation it holds the old and the new one, with a space between them."""
    events: NotRequired[list[str]]
    """evaluation.ended and verdict.decided. Default: both."""
    model: NotRequired[str]
    """Default: every model of the team."""


class Cue(TypedDict):
    """A subtitle. It follows the last frame that is not later than it."""
    time: float
    """Its midpoint, in seconds from the start of its video."""
    text: str


class CurveCheck(TypedDict):
    otherRuns: list[str]
    """The model's other runs that share two visual conditions with this one."""
    falls: list[CurveFall]
    whyNot: NotRequired[str]
    """Why it could not be checked, in a sentence."""


CurveFall = TypedDict("CurveFall", {"from": "str", "to": "str", "change": "float", "interval": "Interval", "otherRuns": "int", "otherChange": "NotRequired[float]", "anomalous": "bool"})


class Dataset(TypedDict):
    """Items and their videos. It never changes: other content is another dataset, even under the same name."""
    id: str
    name: str
    digest: str
    """SHA-256 of the items, the videos' content, the background videos and the passages."""
    items: int
    clips: int
    videos: int
    tasks: list[str]
    warnings: list[Warning]
    createTime: str
    backgrounds: NotRequired[int]
    """Background videos, for the short-video and long-video contexts. `videos` does not count them."""
    passages: NotRequired[int]
    """For the long-text and interleaved contexts."""


class DatasetCheck(TypedDict):
    """Every problem in a dataset or, when there is none, the dataset."""
    problems: list[Problem]
    dataset: NotRequired[Dataset]
    unknownTable: NotRequired[UnknownTable]
    """Set for a table in no format that framegauge knows."""


class DeleteCheckpointRequest(TypedDict):
    model: str
    checkpoint: str
    cascade: NotRequired[bool]
    """Deletes its evaluations and its verdict too."""
    dryRun: NotRequired[bool]
    """Deletes nothing, and answers with what would go."""


class DeleteModelRequest(TypedDict):
    model: str
    cascade: NotRequired[bool]
    """Deletes its checkpoints too, with all that they have."""
    dryRun: NotRequired[bool]
    """Deletes nothing, and answers with what would go."""


class DeleteRequest(TypedDict):
    id: str
    """For a dataset also a name, which means the one last registered under it."""
    cascade: NotRequired[bool]
    """Deletes its evaluations too."""
    dryRun: NotRequired[bool]
    """Deletes nothing, and answers with what would go."""


class Deletion(TypedDict):
    """All that one request has deleted."""
    models: list[str]
    checkpoints: list[CheckpointName]
    datasets: list[str]
    sweeps: list[str]
    evaluations: list[str]
    probeBuilds: list[str]


Delivery = Literal["images", "frame-lists", "mp4"]


class DetectableDip(TypedDict):
    """The smallest dips, in points of RS, that the test finds 4 times in 5. One that would be over 100 is absent."""
    middle: NotRequired[float]
    """The depth of a parabola between the two ends. Needs three positions or more."""
    onePosition: NotRequired[float]


class DiagnoseEndpointsRequest(TypedDict):
    model: str
    serving: Serving
    settings: NotRequired[Settings]
    """Of the evaluation that the endpoints are to serve."""


class Diagnosis(TypedDict):
    healthy: bool
    """No endpoint has a sure fault."""
    largestTrial: TrialShape
    """What the settings make of a typical question."""
    endpoints: list[Preflight]


class Digests(TypedDict):
    """SHA-256 digests, in lower-case hex."""
    sha256: NotRequired[list[str]]
    """At most 10,000."""


class DiscardedReplies(TypedDict):
    replies: int


class EarlyStop(TypedDict):
    """A gate that checks an evaluation before it finishes."""
    baseline: NotRequired[str]
    """An evaluation's id. A gate of fixed bounds needs no baseline."""
    baselineResults: NotRequired[BaselineResults]
    """In place of `baseline`, for results that this server does not hold."""
    gate: NotRequired[Gate]
    commonPart: NotRequired[bool]
    """As in CreateComparisonRequest."""


EffectVerdict = Literal["matters", "small", "undecided", "uninformative"]


class EffectiveContext(TypedDict):
    atLeast: ContextSize
    """The longest context up to which the model is shown to keep 85% of its accuracy alone. 1 is the probe alone."""
    under: NotRequired[ContextSize]
    """The shortest at which it is shown not to."""
    lengths: list[LengthResult]


class EndpointCheck(TypedDict):
    problems: list[Problem]
    """Faults that would stop an evaluation."""
    warnings: list[Warning]
    mayComeUp: NotRequired[bool]
    """Set when every problem is one that a server has while it starts."""
    serves: NotRequired[str]
    """What the first endpoint that answered says that it serves."""


class EntryReport(TypedDict):
    """The report of one suite entry."""
    entry: str
    evaluation: str
    revision: NotRequired[int]
    """Always in a response. A question that leaves it out asks for the latest with this scoring that was not stopped."""
    scoring: NotRequired[str]
    """For open-ended items: the metric, or the judge and its rubric. Figures of two of them are not comparable."""
    breakdown: NotRequired[Breakdown]
    """Present when the history is asked for `by` something."""


class EntryVerdict(TypedDict):
    entry: str
    evaluation: NotRequired[str]
    """Absent when the entry was not due."""
    reportRevision: NotRequired[int]
    """The revision of the report that was judged."""
    result: NotRequired[GateVerdict]
    """The worst of its judgements. Inconclusive when there is none, and absent when the entry was skipped."""
    summary: str
    judgements: list[Judgement]
    explanation: NotRequired[str]
    """Where the entry called for an explanation: the id of that evaluation, or why there is none."""
    whyNotExplained: NotRequired[str]


class ErrorDetail(TypedDict):
    """Why a call failed. gRPC sends it in the `framegauge-error-bin` trailer."""
    reason: str
    """Stable, for programs, such as DATASET_INVALID."""
    problems: list[Problem]


class Estimate(TypedDict):
    """What an evaluation would cost if no reply were stored."""
    settings: Settings
    """With the defaults filled in."""
    items: int
    clips: int
    conditions: list[str]
    trials: int
    """One request each."""
    framesSent: int
    largestTrial: TrialShape
    videos: int
    detectableDip: NotRequired[DetectableDip]
    """What these items could show, for a model that is 65% accurate and whose positions disagree on 10% of them."""
    warnings: list[Warning]
    """What the plan leaves out or changes. The report repeats them."""
    captions: NotRequired[int]
    """The most frames that a captioner would be asked to describe."""
    itemList: NotRequired[ItemList]


class EstimateEvaluationRequest(TypedDict):
    dataset: str
    """An id or a name."""
    settings: NotRequired[Settings]
    listItems: NotRequired[bool]
    """Also list the items that would be asked."""


class Evaluation(TypedDict):
    """A checkpoint, a dataset and settings, and how far their evaluation has come."""
    id: str
    model: str
    checkpoint: str
    dataset: str
    """The dataset's id."""
    settings: Settings
    state: EvaluationState
    revision: int
    """From 1. Each retry or rescoring makes a new revision of the report."""
    trials: int
    trialsDone: int
    """Trials that have an outcome."""
    outcomes: OutcomeCounts
    waitingFor: NotRequired[str]
    """What it is waiting for, in words, until its report is ready."""
    failure: NotRequired[Failure]
    reportReady: bool
    """True once this revision's report can be read. A stopped evaluation gets a partial one."""
    createTime: str
    endTime: NotRequired[str]
    spendingCap: NotRequired[float]
    paused: bool
    """True while it has reached its spending cap, and waits for a higher one."""


class EvaluationName(TypedDict):
    id: str


EvaluationState = Literal["running", "completed", "failed", "cancelled"]


class ExplainChanges(TypedDict):
    """Under the conditions that every item has."""
    byCondition: list[ConditionChange]


class ExplainEvaluationRequest(TypedDict):
    id: str
    """A position evaluation that is complete and informative."""
    items: NotRequired[int]
    """Takes whole clips until they hold this many items. Default 300."""
    lengths: NotRequired[list[int]]
    """Context lengths to try, in segments. Default: those of 3, 5, 10 and 20 that the dataset and the server allow."""
    spendingCap: NotRequired[float]
    """Default: the cap of the evaluation that is explained."""
    skipPreflight: NotRequired[bool]
    """As in CreateEvaluationRequest."""


class ExplainReport(TypedDict):
    """Why a model loses accuracy in context. Scores are in percent, as means over tasks, and intervals are 95%, by clip."""
    verdict: ExplanationVerdict
    obstacle: NotRequired[Obstacle]
    clips: int
    curve: list[ExplainedCondition]
    """Alone, and then at each position."""
    loss: NotRequired[Loss]
    causes: list[CausePart]
    """The parts of the loss, which add up to it."""
    remedy: NotRequired[RemedyResult]
    effectiveContext: NotRequired[EffectiveContext]
    more: NotRequired[MoreItems]
    """Where the verdict is undecided."""


class ExplainStanding(TypedDict):
    """As in ExplainReport."""
    effectiveContext: NotRequired[float]
    """In segments."""
    effectiveFrames: NotRequired[float]
    effectiveTokens: NotRequired[float]
    loss: NotRequired[float]


class ExplainedCondition(TypedDict):
    condition: str
    accuracy: float
    interval: NotRequired[Interval]


class ExplanationEstimate(TypedDict):
    """The most that an explanation would cost. It costs less where it finds no loss."""
    settings: Settings
    items: int
    clips: int
    sourceItems: int
    """The items and trials of the evaluation that is explained."""
    sourceTrials: int
    requests: int
    """New model calls. Its other trials reuse that evaluation's replies."""
    framesSent: int
    warnings: list[Warning]


ExplanationVerdict = Literal["explained", "undecided", "no-loss", "uninformative", "insufficient-data"]


class ExportCasesRequest(TypedDict):
    id: str
    format: NotRequired[ExportFormat]
    """Default csv."""
    seed: NotRequired[int]
    """As in GetAuditRequest."""


ExportFormat = Literal["csv", "tsv", "jsonl", "xlsx", "parquet"]


class ExportResultsRequest(TypedDict):
    id: str
    format: NotRequired[ExportFormat]
    """Default csv."""


class Failure(TypedDict):
    reason: str
    """Stable, for programs."""
    message: str


class FeatureGroup(TypedDict):
    name: str
    features: int
    needsTruth: bool
    importance: float
    """The points lost when its values are shuffled among the items."""
    ablation: float
    """The points lost when the selector is trained without it."""


class FileChunk(TypedDict):
    """A piece of a file. REST sends the file itself."""
    contentType: str
    data: bytes


class FileCount(TypedDict):
    files: int
    bytes: int


Finish = Literal["stop", "length", "refusal"]


class FlippedItem(TypedDict):
    item: str
    task: str
    lost: list[str]
    """Conditions."""
    gained: list[str]


class Flips(TypedDict):
    """Trials that one side has correct and the other has not, or whose open-ended score moved by 25 points or more."""
    items: int
    """Items with such a trial."""
    lost: int
    """Trials that only the baseline has correct."""
    gained: int
    listed: list[FlippedItem]
    """Up to `maxFlips` of the items, the greatest net loss first. Lists leave them out."""


class Frame(TypedDict):
    hash: str
    """SHA-256 of the JPEG."""
    index: int
    """Its place among the frames of its video, from 0."""
    time: float
    """Seconds from the start of its video."""
    caption: NotRequired[str]
    """What a two-stage model reads in its place."""


class FrameSize(TypedDict):
    """In pixels."""
    width: int
    height: int


FrameSource = Literal["raw", "cache"]


class FrameSpacing(TypedDict):
    """How far apart frames lie in their videos, over all trials."""
    leastSeconds: float
    """Between neighbouring frames of a clip that a question is about."""
    even: bool
    """Within each trial, all frames lie equally far apart."""


FrameTimes = Literal["none", "exact", "approximate", "wrong"]


class Gate(TypedDict):
    """What a candidate must meet. Without rules it is the default gate."""
    rules: NotRequired[list[GateRule]]


class GateCheck(TypedDict):
    """One one-sided test. Its numbers are absent where the metric has no interval."""
    name: str
    rule: GateRule
    """With its tolerance filled in."""
    verdict: GateVerdict
    worsening: NotRequired[float]
    """Above 0 when the candidate is worse than the baseline or the bound."""
    lowerBound: NotRequired[float]
    """One-sided, at the check's share of the gate's 0.05. Above the tolerance it fails the gate."""
    upperBound: NotRequired[float]
    """One-sided, at 0.05, with failed trials as the worst case. Within the tolerance it passes the check."""
    role: NotRequired[CheckRole]
    """In the default gate."""


class GateResult(TypedDict):
    verdict: GateVerdict
    summary: str
    """Why, in plain words."""
    checks: list[GateCheck]
    """One for each rule, and two for tilt."""
    obstacles: list[Warning]
    """What keeps the gate from passing, whatever its checks say."""
    moreItems: NotRequired[int]
    """About how many more items would decide an inconclusive gate. Absent where more would not help."""
    tooSmall: NotRequired[list[str]]
    """The parts of the default gate that have too few clips to judge."""


class GateRule(TypedDict):
    """A metric, and how far it may fall behind the baseline or a fixed bound."""
    metric: str
    """Such as accuracy or meanAccuracy. docs/reference/metrics.md lists them all."""
    tolerance: NotRequired[float]
    """In the metric's points. Default: 0 against a bound; against the baseline 5, or 10 for correctedPVar."""
    min: NotRequired[float]
    """A fixed bound in place of the baseline, where higher is better."""
    max: NotRequired[float]
    """The same where lower is better."""
    task: NotRequired[str]
    """Count this task's items alone."""
    position: NotRequired[int]
    """Where accuracy is taken, in the position protocol."""
    condition: NotRequired[str]
    """The same in the other protocols, such as 64f, text or shuffled."""


GateVerdict = Literal["pass", "fail", "inconclusive"]


class GetAuditRequest(TypedDict):
    id: str
    against: NotRequired[str]
    """Another evaluation of the same grid, such as a rerun, to be set beside it as a replication."""
    seed: NotRequired[int]
    """Decides the permutations, the folds and the cases. Default 0."""


class GetCheckpointRequest(TypedDict):
    model: str
    checkpoint: str


class GetComparisonRequest(TypedDict):
    id: str


class GetDatasetRequest(TypedDict):
    id: str
    """An id, or a name, which means the dataset last registered under it."""


class GetFrameRequest(TypedDict):
    hash: str


class GetGridRequest(TypedDict):
    id: str
    pageSize: NotRequired[int]
    """Items in a page. Default 100, at most 1000."""
    pageToken: NotRequired[str]


class GetHistoryRequest(TypedDict):
    model: str
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]
    by: NotRequired[str]
    """`task`, or a stratum such as `duration`. It adds a breakdown to each report, and makes the default page 20."""


class GetIdentityRequest(TypedDict):
    pass


class GetLeaderboardRequest(TypedDict):
    dataset: NotRequired[str]
    """An id or a name. Default: every dataset."""
    protocol: NotRequired[Protocol]
    pageSize: NotRequired[int]
    """Boards in a page. Default 100, at most 1000."""
    pageToken: NotRequired[str]


class GetModelRequest(TypedDict):
    model: str


class GetReportRequest(TypedDict):
    id: str
    revision: NotRequired[int]
    """Default: the latest that has a report."""
    maxLoss: NotRequired[float]
    """For the latest budget report: the accuracy, in points, that its recommendation may give up. Default 1."""


class GetTrialRequest(TypedDict):
    id: str
    trial: str


class Grid(TypedDict):
    """An evaluation's outcomes, items by conditions, without the replies."""
    conditions: list[str]
    rows: list[GridRow]
    """The items that have an outcome. While the evaluation runs, a page may be short or empty."""
    nextPageToken: NotRequired[str]


class GridRow(TypedDict):
    item: str
    task: str
    question: str
    """Its first 200 characters."""
    outcomes: str
    """A character for each condition: the outcome's first letter, such as `c` for correct, or `.` where there is none yet."""
    scores: list[float]
    """For an open-ended item, the score from 0 to 1 under each condition, and 0 where there is none."""
    frames: dict[str, int]
    """Under each condition that is a rate, and so costs each item its own number of frames."""


class GridShape(TypedDict):
    budgets: list[BudgetShape]
    """Each budget's trial with the most pixels, and then its trial with the most frames if that is another."""
    commonSizes: list[FrameSize]
    """The sizes that most trials have, the commonest first."""


class GroupFigures(TypedDict):
    group: str
    items: int
    accuracy: float
    interval: NotRequired[Interval]
    change: NotRequired[float]
    """Paired, in points."""
    changeInterval: NotRequired[Interval]
    slipped: bool
    """The change is below 0 at a one-sided 0.01, divided by the number of groups."""


class GroupScore(TypedDict):
    group: str
    score: float


class HabitValidation(TypedDict):
    """A way to answer that needs neither video nor model."""
    habit: str
    """commonest-letter, commonest-answer, longest-option or shortest-option."""
    accuracy: float
    pValue: float
    """Not corrected."""
    leaky: bool
    """Whether it beats chance, once corrected for the other tests."""


class History(TypedDict):
    points: list[HistoryPoint]
    """By step. Checkpoints without one come last, as they were posted."""
    nextPageToken: NotRequired[str]


class HistoryPoint(TypedDict):
    """One checkpoint's figures, flat, as an experiment tracker takes them."""
    checkpoint: str
    step: NotRequired[int]
    labels: dict[str, str]
    metrics: dict[str, float]
    """By names such as `quick/p_mean`. A figure that is undefined is absent."""
    calibration: bool
    """True when any of them comes from the calibration model: a planted curve, not a real model's."""
    reports: list[EntryReport]
    """The reports that the figures come from."""
    verdict: NotRequired[GateVerdict]
    """Absent until its verdict is decided."""
    verdictRevision: NotRequired[int]


class Identity(TypedDict):
    """Who makes a call."""
    team: str
    role: Role
    local: bool
    """True for the machine's own user, as on a server that has no keys."""


class ImportProbeSheetRequest(TypedDict):
    id: str
    sha256: str
    """SHA-256 of the sheet, which has been uploaded."""
    file: NotRequired[str]
    """The file name to show in error messages."""


class ImportRepliesRequest(TypedDict):
    """Some lines of a batch's output. Send a large file in several requests, in any order."""
    id: str
    lines: NotRequired[list[str]]
    """JSON Lines in OpenAI's batch format, as `vllm run-batch` writes them."""
    firstLine: NotRequired[int]
    """The first one's number in its file, for messages. Default 1."""


class ImportedReplies(TypedDict):
    imported: int
    repeated: int
    """Lines whose call had its reply already."""
    failed: list[Problem]
    """Lines that hold an error, or no completion. Their calls stay pending."""
    refused: list[Problem]
    """Lines that cannot be read, or that belong to another evaluation or checkpoint. Nothing is taken from them."""
    pending: int
    """Calls that still have no reply."""


class Interval(TypedDict):
    """A 95% interval."""
    low: float
    high: float


class ItemFacts(TypedDict):
    """The facts that show whether two results are for the same item."""
    item: str
    clip: str
    task: str
    question: NotRequired[str]
    options: NotRequired[list[str]]
    truth: NotRequired[str]


class ItemList(TypedDict):
    items: list[ItemFacts]
    """In the order that they are asked."""


class Judgement(TypedDict):
    """An evaluation compared with one reference."""
    reference: Reference
    against: NotRequired[CheckpointName]
    """Absent, with `result`, where there is no such checkpoint."""
    result: NotRequired[GateVerdict]
    summary: str
    comparison: NotRequired[str]
    """The id of the comparison that holds the metrics."""
    biasGrew: NotRequired[bool]
    """That comparison has the warning BIAS_GREW."""


class Key(TypedDict):
    """An API key. Send its secret as `Authorization: Bearer SECRET`."""
    id: str
    team: str
    role: Role
    name: NotRequired[str]
    secret: NotRequired[str]
    """Only in the response that creates the key, and not in a repeat of it: the server keeps just a hash."""
    createTime: str
    revokeTime: NotRequired[str]


LabelSource = Literal["model-labelled", "user-reviewed"]


class Leaderboard(TypedDict):
    boards: list[Board]
    """Newest first, by their first evaluation."""
    nextPageToken: NotRequired[str]


LeakVerdict = Literal["leaky", "not-detected", "uninformative"]


class LeakingItem(TypedDict):
    item: str
    task: str
    question: str
    answer: str
    """The text of the right option."""
    confidence: float
    """The right letter's share of the probability of all the letters, from 0 to 1."""


class Leaks(TypedDict):
    """The items that the model gets right without the video, and is so sure of that luck explains few of them."""
    items: list[LeakingItem]
    """The surest first."""
    falseDiscoveryRate: float
    """The share of such a list that is luck is at most this, on average."""
    judged: int
    """The items that could be judged, having an answer with its probability."""


class LengthResult(TypedDict):
    size: ContextSize
    relativeScore: float
    """The mean accuracy at three depths, as a share of the accuracy alone."""
    interval: Interval


class LetterCount(TypedDict):
    letter: str
    chosen: int
    right: int
    """Items whose right answer it is."""
    chosenAndRight: int


class LetterFallback(TypedDict):
    """A letter that the model's wrong answers favour at some positions, more than with the probe alone."""
    letter: str
    positions: list[int]
    share: float
    """The percentage of the replies that choose it, at those positions and alone."""
    shareAlone: float
    pValue: float
    """Corrected for the number of letters and positions."""


class ListCheckpointsRequest(TypedDict):
    model: str
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListCheckpointsResponse(TypedDict):
    checkpoints: list[Checkpoint]
    nextPageToken: NotRequired[str]


class ListComparisonsRequest(TypedDict):
    baseline: NotRequired[str]
    """An evaluation's id."""
    candidate: NotRequired[str]
    """An evaluation's id."""
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListComparisonsResponse(TypedDict):
    comparisons: list[Comparison]
    nextPageToken: NotRequired[str]


class ListDatasetsRequest(TypedDict):
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListDatasetsResponse(TypedDict):
    datasets: list[Dataset]
    nextPageToken: NotRequired[str]


class ListEvaluationsRequest(TypedDict):
    model: NotRequired[str]
    checkpoint: NotRequired[str]
    dataset: NotRequired[str]
    """A dataset's id."""
    state: NotRequired[EvaluationState]
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListEvaluationsResponse(TypedDict):
    evaluations: list[Evaluation]
    nextPageToken: NotRequired[str]


class ListKeysRequest(TypedDict):
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListKeysResponse(TypedDict):
    keys: list[Key]
    nextPageToken: NotRequired[str]


class ListModelsRequest(TypedDict):
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListModelsResponse(TypedDict):
    models: list[Model]
    nextPageToken: NotRequired[str]


class ListProbeBuildsRequest(TypedDict):
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListProbeBuildsResponse(TypedDict):
    builds: list[ProbeBuild]
    nextPageToken: NotRequired[str]


class ListProbeCandidatesRequest(TypedDict):
    id: str
    decision: NotRequired[ProbeDecision]
    """Lists only the candidates with this decision."""
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListProbeCandidatesResponse(TypedDict):
    candidates: list[ProbeCandidate]
    nextPageToken: NotRequired[str]


class ListProbeDropsRequest(TypedDict):
    id: str
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListProbeDropsResponse(TypedDict):
    drops: list[ProbeDrop]
    nextPageToken: NotRequired[str]


class ListSweepsRequest(TypedDict):
    digest: NotRequired[str]
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListSweepsResponse(TypedDict):
    sweeps: list[Sweep]
    nextPageToken: NotRequired[str]


class ListTrialsRequest(TypedDict):
    id: str
    outcome: NotRequired[Outcome]
    condition: NotRequired[str]
    item: NotRequired[str]
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListTrialsResponse(TypedDict):
    trials: list[Trial]
    nextPageToken: NotRequired[str]


class ListWebhookDeliveriesRequest(TypedDict):
    id: str
    """The webhook's."""
    state: NotRequired[WebhookDeliveryState]
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListWebhookDeliveriesResponse(TypedDict):
    deliveries: list[WebhookDelivery]
    nextPageToken: NotRequired[str]


class ListWebhooksRequest(TypedDict):
    pageSize: NotRequired[int]
    """Default 100, at most 1000."""
    pageToken: NotRequired[str]


class ListWebhooksResponse(TypedDict):
    webhooks: list[Webhook]
    nextPageToken: NotRequired[str]


class Loss(TypedDict):
    """Accuracy alone minus accuracy at the weak positions."""
    points: float
    interval: Interval
    weakPositions: list[int]
    """Those of either half."""
    positional: bool
    """Position matters on these items. If not, the loss may be the same everywhere."""


class LossAudit(TypedDict):
    """Which items carry the loss: the score alone minus that at the weak positions, pooled over items."""
    loss: float
    interval: NotRequired[Interval]
    weakPositions: list[int]
    factors: list[LossFactor]


class LossFactor(TypedDict):
    kind: LossFactorKind
    groups: list[LossGroup]
    """Those that have enough clips to be tested, the greatest loss first."""
    whyNot: NotRequired[str]
    """Why none was tested, in a sentence."""


LossFactorKind = Literal["task", "clip-length", "video-type", "background"]


class LossGroup(TypedDict):
    name: str
    items: int
    clips: int
    loss: float
    pValue: float
    """That it loses more than the other items, corrected for all the audit's tests."""
    losesMore: bool
    """The p-value is at most 0.05."""


class Manifest(TypedDict):
    """Exactly what a model sees in one trial."""
    messages: list[Message]
    clips: list[Clip]


class Mark(TypedDict):
    """The outcome of an item under a condition."""
    condition: str
    outcome: Outcome
    score: NotRequired[float]
    """From 0 to 1. Default: 1 if correct, and else 0."""
    choice: NotRequired[str]


class MarkedItem(TypedDict):
    facts: ItemFacts
    marks: NotRequired[list[Mark]]


class MatchEvaluationsRequest(TypedDict):
    evaluations: NotRequired[list[str]]
    """The ids of 2 to 20 budget evaluations of one dataset and one source."""
    budgets: NotRequired[list[str]]
    """Default: the conditions that all of them have."""


class MatchedGrid(TypedDict):
    """Several models on the conditions and the items that they all have."""
    dataset: NotRequired[str]
    source: NotRequired[str]
    conditions: list[str]
    items: int
    models: list[MatchedModel]
    overlaps: list[Overlap]
    """Of each pair of models. For continuous scores, confused means a drop of a point or more."""
    warnings: list[Warning]


class MatchedModel(TypedDict):
    name: str
    evaluation: NotRequired[str]
    accuracies: list[float]
    bestFixed: float
    oracle: float
    headroom: float
    confusion: NotRequired[float]
    textOverwrite: NotRequired[float]
    terminalRegression: NotRequired[float]
    counts: NotRequired[BudgetCounts]
    intervals: BudgetIntervals
    uninformative: bool


class Message(TypedDict):
    role: Speaker
    parts: list[Part]


Metric = Literal["token-f1", "rouge-l", "judge"]


class Model(TypedDict):
    """A lineage of checkpoints."""
    name: str
    createTime: str


class MoreItems(TypedDict):
    """About what it would take to name the largest part, 4 times in 5."""
    items: int
    """In all."""
    requests: int
    """Further model calls."""


class NamedItems(TypedDict):
    count: int
    items: list[str]
    """The ids of the first 100."""


class NoiseFloor(TypedDict):
    """What a model that ignores position would score on these items."""
    pRan: NoiseLevel
    pVar: NoiseLevel
    band: Interval
    """The band around P_mean that its whole curve would stay within 19 times in 20."""


class NoiseHeadroom(TypedDict):
    grid: float
    noise: float
    excess: float
    """Grid minus noise."""
    excessInterval: NotRequired[Interval]


class NoiseLevel(TypedDict):
    """What a figure would be by noise alone."""
    median: float
    high: float
    """Exceeded one time in 20."""


Obstacle = Literal["at-chance", "unanswered", "only-totals", "too-few-clips", "too-few-positions", "near-zero", "unchanging"]


class OptionCoverage(TypedDict):
    """Under one condition, how often each letter is chosen against how often it is the right one."""
    condition: str
    letters: list[LetterCount]
    favoured: list[str]
    """The letters that are chosen more often than they are right."""
    skew: NotRequired[float]
    """The share of the choices that would have to move for the two to match. Absent without the right answers."""
    collapsed: bool
    """The skew is 25 or more, and more than luck."""


class OptionProbabilities(TypedDict):
    """How likely each letter was where the reply gave its answer."""
    byLetter: dict[str, float]
    """Not renormalised. A letter that was not among the server's likeliest tokens is absent."""


Outcome = Literal["correct", "wrong", "unparsed", "truncated", "refused", "failed", "scored"]


class OutcomeCounts(TypedDict):
    correct: int
    wrong: int
    unparsed: int
    truncated: int
    refused: int
    failed: int
    scored: int


class Overlap(TypedDict):
    """The items that confuse two models, against two random sets of the same sizes."""
    first: str
    second: str
    firstConfused: int
    secondConfused: int
    shared: int
    jaccard: NotRequired[float]
    """Shared ÷ confused in either, in percent. Absent, as what follows, when a set is empty."""
    chanceJaccard: NotRequired[float]
    chanceInterval: NotRequired[Interval]
    ratio: NotRequired[float]
    pValue: NotRequired[float]
    """Of so many shared items or more, by the hypergeometric distribution."""


class Part(TypedDict):
    """Text, or a clip. The manifest of a two-stage model has both: the text is what was sent in place of the clip."""
    text: NotRequired[str]
    clip: NotRequired[int]
    """An index into the list of clips that comes with the messages."""
    probe: NotRequired[bool]
    """True for the clip that the question is about. The model is never told."""
    sharedText: NotRequired[int]
    """Only in events, in place of `text`: an index into the texts that come with the messages."""
    subtitles: NotRequired[Subtitles]
    """With `clip`: text that goes between its frames."""


Pattern = Literal["stable", "neighbor-preference", "head-preference", "lost-in-the-middle", "volatile"]


class PatternFit(TypedDict):
    """The fits that decide the pattern."""
    slope: float
    linearMse: float
    quadraticMse: float


class PolicyScore(TypedDict):
    name: str
    accuracy: float
    frames: float
    """Means over items, of the chosen condition and of every other whose reply is read. Cost is frames × the pixel cap."""
    cost: float


class PositionChange(TypedDict):
    position: int
    accuracy: NotRequired[Change]
    relativeScore: NotRequired[Change]


class PositionEvidence(TypedDict):
    """What stands beside the paper's figures to tell bias from noise."""
    verdict: BiasVerdict
    pValue: NotRequired[float]
    """Of the sign-flip test. Absent when there is an obstacle."""
    obstacle: NotRequired[Obstacle]
    clips: NotRequired[int]
    chanceAccuracy: NotRequired[float]
    """The accuracy, in percent, that the model's answers would reach without looking. Absent for open-ended items."""
    unanswered: NotRequired[float]
    """The percentage of all replies that hold no answer."""
    sMeta: NotRequired[Interval]
    pMean: NotRequired[Interval]
    noiseFloor: NotRequired[NoiseFloor]
    patternHolds: NotRequired[float]
    """The percentage of resamples of the clips that have the report's pattern."""
    detectableDip: NotRequired[DetectableDip]
    """What could have been missed. Given when the verdict is not-detected."""
    byPosition: list[PositionFinding]
    byTask: list[TaskFinding]


class PositionFinding(TypedDict):
    """The evidence about one position."""
    position: int
    interval: NotRequired[Interval]
    """Of RS."""
    pValue: NotRequired[float]
    """That it differs from the mean of all positions, corrected for their number."""
    differs: bool
    """True only when the verdict is biased."""
    unanswered: NotRequired[float]
    """The percentage of its replies that hold no answer."""


class PositionReport(TypedDict):
    positions: list[int]
    accuracies: list[float]
    """Accuracy at each position: the unweighted mean over tasks."""
    relativeScores: list[float]
    """RS at each position. Empty when accuracy alone is 0, which leaves RS undefined."""
    sMeta: NotRequired[float]
    """Accuracy with the probe alone."""
    pMean: NotRequired[float]
    pRan: NotRequired[float]
    pVar: NotRequired[float]
    composite: NotRequired[float]
    """CM."""
    pattern: NotRequired[Pattern]
    """Needs four positions or more."""
    fit: NotRequired[PatternFit]
    byTask: list[TaskPositionReport]
    evidence: PositionEvidence
    replies: NotRequired[ReplyPatterns]
    """Absent where the results say nothing of the replies."""


class PositionStanding(TypedDict):
    """As in PositionReport and its evidence."""
    composite: NotRequired[float]
    sMeta: NotRequired[float]
    pMean: NotRequired[float]
    pRan: NotRequired[float]
    pVar: NotRequired[float]
    pattern: NotRequired[Pattern]
    verdict: BiasVerdict
    pValue: NotRequired[float]
    noiseFloor: NotRequired[NoiseFloor]


class Prefill(TypedDict):
    """The prompt tokens of a report's trials, as the server counted them when it answered each."""
    promptTokens: int
    cachedTokens: int
    """The part that it had in its cache."""
    trialsRun: int
    trialsPlanned: int


class Preflight(TypedDict):
    """What preflight learnt of one endpoint."""
    endpoint: str
    server: NotRequired[ServerIdentity]
    faults: list[Warning]
    """Sure faults. Each stops an evaluation, and names its remedy."""
    warnings: list[Warning]
    checks: list[PreflightCheck]
    """Every check, those with the faults and warnings above included."""
    tokensPerFrame: NotRequired[float]
    """What a frame adds to the prompt, in the evaluation's frame size and delivery."""
    frameCeiling: NotRequired[int]
    """The most such frames that fit in the context, with the text and the reply."""
    tokenFloor: NotRequired[TokenFloor]
    """Absent where the server's counts could not show dropped frames."""
    frameTimes: NotRequired[FrameTimes]
    takesMediaOptions: NotRequired[bool]
    """vLLM takes `media_io_kwargs` in a request. Asked only for a video delivery."""


class PreflightCheck(TypedDict):
    name: CheckName
    result: CheckResult
    found: str
    """In words, with the remedy of a fault."""
    reason: NotRequired[str]
    """Of a warning or a fault. Stable, for programs, such as FRAMES_DROPPED."""


class PreflightSummary(TypedDict):
    """What preflight found that shapes an evaluation's replies."""
    frameTimes: NotRequired[FrameTimes]
    acceptedFaults: NotRequired[list[str]]
    """Faults that were found, and that the checkpoint's `accepted_faults` let pass."""


class Price(TypedDict):
    """What a million tokens cost, in any one currency."""
    input: float
    output: float
    cachedInput: NotRequired[float]
    """For input that the server had in its cache. Default: as `input`."""


class ProbeBuild(TypedDict):
    """Questions that models write about a team's videos."""
    id: str
    name: str
    state: EvaluationState
    step: NotRequired[ProbeStep]
    """While the build runs: its current step, and what blocks it."""
    waitingFor: NotRequired[str]
    failure: NotRequired[Failure]
    captioner: CheckpointName
    writer: CheckpointName
    checker: CheckpointName
    settings: ProbeSettings
    videos: int
    calls: int
    """The model calls that are known so far, and how many of them have ended."""
    callsDone: int
    steps: list[ProbeStepCount]
    """The steps that have ended."""
    candidates: int
    """The questions that passed every step. They appear when the build completes."""
    accepted: int
    edited: int
    rejected: int
    warnings: list[Warning]
    usage: NotRequired[Usage]
    """Only from GetProbeBuild, once it has ended."""
    createTime: str


class ProbeBuildName(TypedDict):
    id: str


class ProbeCandidate(TypedDict):
    """A question that passed every step, with any edit applied."""
    id: str
    video: str
    start: float
    """In seconds."""
    end: float
    frames: list[Frame]
    """About one a second, as the captioner and the checker saw them."""
    task: str
    question: str
    options: list[str]
    """Without their letters. None for an open-ended question."""
    answer: str
    """The letter of the right option, or an open-ended question's reference answer."""
    decision: ProbeDecision
    labelSource: LabelSource


class ProbeDatasetRequest(TypedDict):
    id: str
    reviewedOnly: NotRequired[bool]
    """Leaves out the candidates that nobody has reviewed."""


ProbeDecision = Literal["pending", "accept", "edit", "reject"]


class ProbeDrop(TypedDict):
    """A clip or a question that a step dropped."""
    step: ProbeStep
    reason: str
    fault: bool
    """Dropped because a video, a call or a reply failed, not because of its quality."""
    video: str
    start: float
    end: float
    task: NotRequired[str]
    question: NotRequired[str]
    answer: NotRequired[str]


class ProbeExample(TypedDict):
    scene: str
    """Ends the sentence \"Consider the scene that shows …\"."""
    question: str
    answer: str
    why: NotRequired[str]
    """What makes it good or bad."""


class ProbeSettings(TypedDict):
    tasks: NotRequired[list[ProbeTask]]
    """Default: six multiple-choice tasks, which `framegauge probes tasks` prints."""
    questionsPerTask: NotRequired[int]
    """The maximum for each clip. Default 1."""
    options: NotRequired[int]
    """The number of options, including the answer. Default 4."""
    minClipSeconds: NotRequired[float]
    """A shorter scene is dropped. Default 2."""
    maxClipSeconds: NotRequired[float]
    """A longer scene is cut into equal clips. Default 30."""
    minMotion: NotRequired[float]
    """The share of the picture that must change within a second. Default 0.005, and 0 keeps static clips."""
    minSharpness: NotRequired[float]
    """From 0 to 1. Default 0.55, and 0 keeps blurry clips."""
    keepDuplicates: NotRequired[bool]
    maxTokens: NotRequired[int]
    """The maximum for each reply. Default 1024."""
    seed: NotRequired[int]
    """Decides the order of the options. Default 0."""


ProbeStep = Literal["cut", "motion", "sharpness", "duplicates", "captions", "questions", "blind", "support", "distractors"]


class ProbeStepCount(TypedDict):
    """Each clip or question that enters a step is kept, dropped, or lost to an error."""
    step: ProbeStep
    entered: int
    dropped: int
    faults: int


class ProbeTask(TypedDict):
    """What the writer is told of one kind of question."""
    name: str
    definition: str
    good: NotRequired[list[ProbeExample]]
    bad: NotRequired[list[ProbeExample]]
    openEnded: NotRequired[bool]
    """Its items have a reference answer, and no options."""


class Problem(TypedDict):
    """One thing wrong with the input, and where it is."""
    message: str
    file: NotRequired[str]
    row: NotRequired[int]
    """The line of a text file, the row of a sheet, or the place in a JSON array; from 1."""
    field: NotRequired[str]
    """The column or request field."""


ProfileName = Literal["openai-compatible", "vllm", "sglang", "llama-cpp", "transformers", "ollama", "openai", "anthropic", "gemini", "azure", "python"]


Protocol = Literal["position", "budget", "ablation", "explain"]


class Provenance(TypedDict):
    """Where the numbers came from. Results read from a file carry only what the file says."""
    evaluation: NotRequired[str]
    revision: NotRequired[int]
    model: NotRequired[str]
    checkpoint: NotRequired[str]
    dataset: NotRequired[str]
    datasetDigest: NotRequired[str]
    settings: NotRequired[Settings]
    files: NotRequired[list[str]]
    """The files or folders that were analysed."""
    versions: NotRequired[dict[str, str]]
    """Programs and their versions."""
    calibration: bool
    """True when the answers are the calibration server's: a planted curve, not a real model's."""
    server: NotRequired[ServerIdentity]
    stopped: NotRequired[bool]
    """Set when the evaluation was stopped before its last trial, which the rows of an export could not show."""
    preflight: NotRequired[PreflightSummary]
    choices: NotRequired[Choices]
    """For a plan in stages."""
    gateLooks: NotRequired[int]
    """Where it was asked to stop early: the looks, the end included, at which its gate may fail. They share the error."""
    passLooks: NotRequired[int]
    """The same for passing early."""
    passedEarly: NotRequired[bool]
    """It was stopped at such a look. It may pass a gate as a candidate, but is no baseline."""
    prefill: NotRequired[Prefill]
    """Present where the server's cache or an early end saved some of it."""


Recipe = Literal["video-mme", "video-mme-subtitles", "video-mme-v2", "mvbench", "mlvu", "longvideobench", "longvideobench-subtitles"]


class Recommendation(TypedDict):
    """The cheapest policy within the loss on half of the clips. All its figures are from the other half."""
    policy: Cascade
    reference: Cascade
    """The best fixed condition on the clips that chose."""
    loss: float
    """The reference's accuracy minus the policy's."""
    lossInterval: NotRequired[Interval]
    saving: float
    """The share of the reference's cost that is saved."""
    holds: bool
    """Whether the loss stayed within the limit."""
    chosenOnClips: int
    scoredOnClips: int


Reference = Literal["baseline", "parent", "bounds", "best"]


class RegressionRate(TypedDict):
    """Items whose score at some cost is at least `drop` points above their score at a strictly higher one."""
    drop: float
    rate: float
    items: int
    interval: NotRequired[Interval]


Remedy = Literal["numbered", "repeated", "both"]


class RemedyResult(TypedDict):
    """The remedy that did best on the first half of the clips, as measured on the second."""
    remedy: Remedy
    flags: list[str]
    """The flags of `framegauge run` that apply it."""
    gain: float
    """In points, as a mean over all positions."""
    interval: Interval
    lowerBound: float
    """One-sided, at 0.05."""
    recommended: bool
    """The lower bound is above 0."""
    tried: list[Remedy]


class RepeatControl(TypedDict):
    """One budget asked again with shifted frame times. Its headroom is what noise alone gives."""
    budget: str
    conditions: list[str]
    """As many as the grid has visual conditions, where there are enough."""
    accuracies: list[float]
    items: int
    """Those with a result under the grid and the repeats. Both headrooms rest on them."""
    withText: NotRequired[NoiseHeadroom]
    withoutText: NoiseHeadroom


class ReplicatedCondition(TypedDict):
    agreement: Agreement
    """Of items that have the same score in both runs; a continuous one to within a point."""
    accuracy: ReplicatedFigure


class ReplicatedFigure(TypedDict):
    name: str
    """A condition, or `headroom`, `oracle`, `best-fixed` or `confusion`."""
    first: float
    second: float
    difference: float
    interval: NotRequired[Interval]
    differs: bool
    """By more than noise. The conditions are corrected for their number."""


class Replication(TypedDict):
    """Two runs on the conditions and the items that both have. Each difference is the second minus the first."""
    first: Provenance
    second: Provenance
    differences: list[str]
    """What was not the same, such as `source: raw, cache`."""
    fresh: NotRequired[bool]
    """The second can share no stored reply with the first. Absent where files do not say."""
    items: int
    videos: int
    conditions: list[ReplicatedCondition]
    agreements: list[Agreement]
    """Of the whole trajectory, and of each label."""
    figures: list[ReplicatedFigure]
    """Headroom first."""


class Reply(TypedDict):
    """What a model answered, as it wrote it."""
    text: str
    finish: Finish
    reasoning: NotRequired[str]
    """Reasoning that the server returned apart from the text."""
    promptTokens: NotRequired[int]
    completionTokens: NotRequired[int]
    calibration: NotRequired[bool]
    """True when the calibration server wrote it."""
    cachedTokens: NotRequired[int]
    """The part of `prompt_tokens` that the server had in its cache."""
    optionProbabilities: NotRequired[OptionProbabilities]
    latencySeconds: NotRequired[float]
    """How long the call took when it was made."""


ReplyMeasure = Literal["length", "truncated", "refused", "margin"]


class ReplyPatterns(TypedDict):
    """How the replies themselves change with the position."""
    trends: list[ReplyTrend]
    letterFallback: NotRequired[LetterFallback]
    """Present when the report has the warning LETTER_FALLBACK."""


class ReplyTrend(TypedDict):
    """Means over tasks."""
    measure: ReplyMeasure
    alone: NotRequired[float]
    byPosition: list[float]
    """In the order of the report's positions."""
    pValue: NotRequired[float]
    """That it depends on the position, corrected for the number of measures."""
    differs: bool


class Report(TypedDict):
    """The results of one evaluation. Scores are in percent, and one that is undefined is absent."""
    schemaVersion: int
    protocol: Protocol
    complete: bool
    """False when a trial failed or is missing; `warnings` says why."""
    stoppedEarly: bool
    outcomes: OutcomeCounts
    items: int
    """Items that the figures rest on."""
    itemsLeftOut: int
    """Items left out of every condition, because one of their trials failed or is missing."""
    warnings: list[Warning]
    provenance: Provenance
    position: NotRequired[PositionReport]
    summary: str
    """One plain sentence: what was found, and what to do about it."""
    budget: NotRequired[BudgetReport]
    ablation: NotRequired[AblationReport]
    explain: NotRequired[ExplainReport]
    blind: NotRequired[BlindReport]
    """In place of `position`, when the settings are blind."""
    benchmark: NotRequired[BenchmarkReport]
    """Present with a recipe, and for another tool's results of a benchmark that has one."""


class RerunEvaluationRequest(TypedDict):
    id: str
    sampleItems: NotRequired[int]
    """How many of its items to ask again, drawn so that each task keeps its share. Default 200."""
    spendingCap: NotRequired[float]
    """As in CreateEvaluationRequest."""
    skipPreflight: NotRequired[bool]


class RescoreEvaluationRequest(TypedDict):
    """The fields are those of Settings. One that is left out keeps its value."""
    id: str
    metric: NotRequired[Metric]
    judge: NotRequired[CheckpointName]
    rubric: NotRequired[str]
    judgeMaxTokens: NotRequired[int]
    spendingCap: NotRequired[float]
    """For all that the evaluation has cost, its new judge included. Default: the cap that it has."""


class RetryEvaluationRequest(TypedDict):
    id: str
    skipPreflight: NotRequired[bool]
    """As in CreateEvaluationRequest, for this revision."""


class ReviewProbeCandidateRequest(TypedDict):
    id: str
    candidate: str
    decision: ProbeDecision
    """`pending` undoes a review and its edit. `accept` and `reject` keep the current text."""
    question: NotRequired[str]
    """Only with `edit`. Omitted fields are unchanged."""
    options: NotRequired[list[str]]
    answer: NotRequired[str]


class RevokeKeyRequest(TypedDict):
    id: str


class RiskFactor(TypedDict):
    feature: str
    group: str
    """`video` or `question`."""
    confusedMean: float
    otherMean: float
    delta: float
    """Cliff's δ, from −1 to 1: above 0 when confused items have more of it."""
    deltaInterval: Interval
    pValue: float
    """By permuting whole videos, and then after Benjamini–Hochberg."""
    adjustedPValue: float
    oddsRatio: float
    """For one standard deviation, in a penalised logistic model of all the features."""
    partialPValue: NotRequired[float]
    """With the other features held fixed. Absent when they determine this one."""
    partialAdjustedPValue: NotRequired[float]
    correlatedWith: list[str]
    """The features with which it has a correlation of 0.7 or more, either way."""
    finding: RiskFinding


class RiskFactors(TypedDict):
    confused: int
    permutations: int
    factors: list[RiskFactor]
    untested: list[str]
    """The features that are the same for every item, or that are not known for all."""
    whyNot: NotRequired[str]
    """Why there are no factors, in a sentence."""


RiskFinding = Literal["none", "shared", "independent"]


Role = Literal["read", "write", "admin"]


class RunEstimate(TypedDict):
    label: str
    trials: int
    requests: int
    """Its trials that neither it nor an earlier run has asked already."""
    framesSent: int


class RunReport(TypedDict):
    label: str
    evaluation: str
    report: NotRequired[Report]
    """Absent until it has ended."""


class Selector(TypedDict):
    """Chooses a condition for each item. All its figures are from videos that it was not trained on."""
    kind: SelectorKind
    score: PolicyScore
    gain: float
    """Over the best fixed condition, in points. For a probing selector, over the vote if that is better."""
    gainInterval: Interval
    probes: list[str]
    """The conditions whose replies it reads."""
    choices: dict[str, int]
    """How many items it gives each condition."""
    groups: list[FeatureGroup]


SelectorKind = Literal["upfront", "probing", "upper-bound"]


class Selectors(TypedDict):
    folds: int
    bestFixed: NotRequired[PolicyScore]
    """Picked on all the items, which favours it."""
    oracle: NotRequired[PolicyScore]
    selectors: list[Selector]
    whyNot: NotRequired[str]
    """Why there are none, in a sentence."""
    vote: NotRequired[PolicyScore]
    """The answer that most budgets with frames give. It gains from noise alone, as any repeated question does."""


class ServerIdentity(TypedDict):
    """What a model server says that it serves."""
    profile: ProfileName
    serves: str
    """Differs for other weights as far as the server tells, and stays the same across its restarts."""
    contextTokens: NotRequired[int]
    """The longest prompt and reply, together, that it takes."""


class Serving(TypedDict):
    """Where a checkpoint is served, and how hard to drive it."""
    endpoints: NotRequired[list[str]]
    """Base URLs of replicas that serve the same weights, such as http://gpu-1:8000/v1. None with `weights`."""
    servedModel: NotRequired[str]
    """The name that the server knows the model by. Default: the model's name."""
    apiKeyEnv: NotRequired[str]
    """The environment variable, where the gateway runs, that holds the server's API key."""
    concurrency: NotRequired[int]
    """Calls in flight, over all endpoints. Default 8 for each endpoint."""
    timeoutSeconds: NotRequired[float]
    """The deadline of one attempt. Default 600."""
    maxAttempts: NotRequired[int]
    """Attempts at one call before its trial is failed. Default 4."""
    outageSeconds: NotRequired[float]
    """How long an evaluation waits while no endpoint answers, before it stops. Default 900."""
    price: NotRequired[Price]
    headers: NotRequired[dict[str, str]]
    """Sent with every request. They are stored, so a secret belongs in `header_envs`."""
    headerEnvs: NotRequired[dict[str, str]]
    """For each header, the environment variable that holds its value."""
    profile: NotRequired[ProfileName]
    """Default: told from the endpoint's host, or from its list of models."""
    sendFramesOnce: NotRequired[bool]
    """For vLLM and the delivery `images`: name a frame that the server has had by its `uuid`, without its bytes."""
    acceptedFaults: NotRequired[list[str]]
    """Preflight faults to go on despite, such as FRAMES_SHRUNK, so as to measure the server as it is."""
    offline: NotRequired[bool]
    """It has no endpoints: its calls leave by ExportRequests, and its replies come by ImportReplies."""


class SetSpendingCapRequest(TypedDict):
    """The runs of a sweep share one cap, so this sets it for all of them."""
    id: str
    spendingCap: NotRequired[float]
    """Absent for no cap."""


class Settings(TypedDict):
    """All that decides what a model is shown and asked. What a request leaves out takes the paper's value."""
    protocol: NotRequired[Protocol]
    seed: NotRequired[int]
    """Decides every random draw. Default 0."""
    context: NotRequired[Context]
    positions: NotRequired[int]
    """Segments in the context, the probe included. Default 10."""
    framesPerClip: NotRequired[int]
    """Default 6."""
    frameWidth: NotRequired[int]
    """Default 800."""
    frameHeight: NotRequired[int]
    """Default 600."""
    limitClips: NotRequired[int]
    """Ask about this many clips only, drawn by seed. Backgrounds still come from the whole dataset."""
    maxTokens: NotRequired[int]
    """The most tokens in a reply. Default 512; in the budget and ablation protocols 128, or 256 for open-ended items."""
    systemPrompt: NotRequired[str]
    prompt: NotRequired[str]
    """A template with {question} and, for multiple choice, {options} and perhaps {letters}."""
    delivery: NotRequired[Delivery]
    """Default: images."""
    thinking: NotRequired[Thinking]
    """Whether the model reasons before it answers. Default: as the server has it."""
    optionProbabilities: NotRequired[bool]
    """Record the probability of each option's letter, where the server gives it."""
    extraBody: NotRequired[dict[str, Any]]
    """Merged into every request, object by object; a null removes a field. It is stored, so it must hold no secret."""
    where: NotRequired[dict[str, str]]
    """Ask only the items that have these values of task, kind or a stratum such as duration. `|` parts alternatives."""
    sampleItems: NotRequired[int]
    """Ask only this many items, drawn by seed so that each task keeps its share."""
    replicate: NotRequired[int]
    """Replies are reused only under the same number, so another makes every call again."""
    timestamps: NotRequired[bool]
    """Puts each image's time before it, as \"<3.3 seconds>\". For the delivery images. Default: off, as in the papers."""
    recipe: NotRequired[Recipe]
    """Asks and averages as a benchmark does. A prompt or a token limit that is given wins over it."""
    budgets: NotRequired[list[str]]
    """The conditions of the budget protocol, such as 64f, 64f@302k, 64f/dense-start or 2fps. Default: text, 16f, 32f, 64f."""
    source: NotRequired[FrameSource]
    """Default: raw."""
    repeatControl: NotRequired[str]
    """One of the budgets, to be asked again with shifted frame times, which shows how much of the headroom is noise."""
    frameCeiling: NotRequired[int]
    """Budgets of more frames are left out, and the report names them. Without it, one that does not fit is refused."""
    ablationFrames: NotRequired[int]
    """The frames of each clip in the ablation protocol, which takes `source` too. Default 16, at least 3."""
    atPositions: NotRequired[list[int]]
    """The positions to ask at. Default: all."""
    probeFrames: NotRequired[int]
    """Frames of the probe. Default: as `frames_per_clip`."""
    tokensPerFrame: NotRequired[int]
    """What a frame costs the model, so that a passage can be cut to the cost of a segment."""
    blind: NotRequired[bool]
    """Sends the questions without any video."""
    numberSegments: NotRequired[bool]
    """Puts \"Segment 1:\", \"Segment 2:\" and so on before the segments of a context. Not for the delivery mp4."""
    repeatQuestion: NotRequired[bool]
    """Puts the prompt before a context as well as after it."""
    explainItems: NotRequired[int]
    """The explain protocol takes the position protocol's settings, and whole clips that hold this many items. Default 300."""
    lengths: NotRequired[list[int]]
    """The context lengths that it tries, in segments. Default: 3, 5, 10 and 20."""
    captioner: NotRequired[CheckpointName]
    """Makes it a two-stage model: this checkpoint describes each frame, and the evaluated one reads the captions."""
    captionPrompt: NotRequired[str]
    metric: NotRequired[Metric]
    """For open-ended items. Default: judge if there is one, or else token-f1."""
    judge: NotRequired[CheckpointName]
    rubric: NotRequired[str]
    """The judge's instructions, in place of the built-in ones."""
    judgeMaxTokens: NotRequired[int]
    """Default 1024."""
    captionMaxTokens: NotRequired[int]
    """Default 256."""


class ShapeChange(TypedDict):
    """The later series' figure minus the earlier one's, in points of RS."""
    difference: float
    interval: Interval
    adjustedPValue: float
    """By Benjamini and Hochberg's method, over all the changes in the report."""


ShapeVerdict = Literal["changed", "not-detected", "untested"]


class Signature(TypedDict):
    name: str
    """`sampling-recovered`, `sampling-persistent`, `persistent`, or `task: ` and a task."""
    rule: str
    """In a sentence."""
    matching: int
    shown: int


Speaker = Literal["system", "user", "assistant"]


class Subtitles(TypedDict):
    cues: list[Cue]


class Suite(TypedDict):
    """What is run on each checkpoint that is posted to a model, and what the results are compared with."""
    model: str
    entries: NotRequired[list[SuiteEntry]]
    """An empty list turns the suite off."""
    baseline: NotRequired[CheckpointName]
    """Pinned, so that slow drift adds up against it. It may belong to another model."""
    gate: NotRequired[Gate]
    """For entries without their own. Default: the default gate."""
    keepLatestOnly: NotRequired[bool]
    """Of the checkpoints that queue for a launcher, only the latest is evaluated."""


class SuiteEntry(TypedDict):
    name: str
    """Names its series in the history and in Prometheus."""
    dataset: str
    """An id or a name. The suite keeps the id, so a new dataset of that name changes nothing."""
    settings: NotRequired[Settings]
    gate: NotRequired[Gate]
    everySteps: NotRequired[int]
    """Run it only on the first checkpoint of each stretch of this many steps."""
    stopEarly: NotRequired[bool]
    """End its evaluation after a third of the trials, if the gate has failed by then."""
    passEarly: NotRequired[bool]
    """End it at the first planned look that passes the gate against every reference."""
    explain: NotRequired[bool]
    """Explain its position evaluation when the gate fails or bias is found. The verdict does not wait for that."""


class Sweep(TypedDict):
    """Position evaluations that were started together, and are reported together."""
    id: str
    name: str
    dataset: str
    """The dataset's id."""
    digest: str
    """Of all that decides its runs."""
    runs: list[SweepRun]
    state: EvaluationState
    """Running while any run is. After that failed or cancelled, if any run is."""
    trials: int
    trialsDone: int
    reportReady: bool
    """True once every run has its report."""
    createTime: str


class SweepAxes(TypedDict):
    """The values that each setting takes. One that has none stays as the sweep's settings have it."""
    lengths: NotRequired[list[ContextLength]]
    probeFrames: NotRequired[list[int]]
    contexts: NotRequired[list[Context]]
    thinking: NotRequired[list[Thinking]]


SweepAxis = Literal["length", "probe-frames", "context", "thinking", "checkpoint"]


class SweepCheckpoint(TypedDict):
    """A checkpoint that has been posted."""
    model: str
    checkpoint: str
    size: NotRequired[float]
    """In billions of parameters. A family is drawn in this order."""


class SweepEstimate(TypedDict):
    """What a sweep would cost if no reply were stored."""
    digest: str
    """The one that the sweep would have."""
    runs: list[RunEstimate]
    trials: int
    requests: int
    """Fewer than the trials, since those that runs share are asked once."""
    framesSent: int
    warnings: list[Warning]


class SweepName(TypedDict):
    id: str


class SweepPanel(TypedDict):
    """Runs that differ along one axis only."""
    axis: SweepAxis
    held: str
    """What they have in common, of all that the sweep varies."""
    series: list[SweepSeries]
    steps: list[SweepStep]
    """From each series to the next."""


class SweepReport(TypedDict):
    schemaVersion: int
    sweep: str
    name: str
    complete: bool
    """False while any run has no report, or one that is not complete."""
    calibration: bool
    """True when any run's answers are the calibration server's: a planted curve, not a real model's."""
    summary: str
    """Where the pattern shifts, in plain words."""
    runs: list[RunReport]
    panels: list[SweepPanel]
    warnings: list[Warning]


class SweepRun(TypedDict):
    label: str
    """What sets it apart from the other runs."""
    size: NotRequired[float]
    evaluation: Evaluation


class SweepSeries(TypedDict):
    label: str
    """Its value on the axis."""
    run: int
    """An index into the report's runs."""


SweepStep = TypedDict("SweepStep", {"from": "str", "to": "str", "fromPattern": "NotRequired[Pattern]", "toPattern": "NotRequired[Pattern]", "verdict": "ShapeVerdict", "pMean": "NotRequired[ShapeChange]", "tilt": "NotRequired[ShapeChange]", "middleDip": "NotRequired[ShapeChange]"})


class TaskAblation(TypedDict):
    """As in AblationReport."""
    task: str
    items: int
    clips: int
    conditions: list[AblationCondition]
    effects: list[AblationEffect]
    chanceAccuracy: NotRequired[float]
    obstacle: NotRequired[Obstacle]


class TaskChanges(TypedDict):
    task: str
    items: int
    changes: Changes


class TaskFinding(TypedDict):
    """The test, on one task's items."""
    task: str
    verdict: BiasVerdict
    """Decided by the adjusted p-value."""
    obstacle: NotRequired[Obstacle]
    pValue: NotRequired[float]
    adjustedPValue: NotRequired[float]
    """By Benjamini and Hochberg's method, over the tasks that were tested."""


class TaskPositionReport(TypedDict):
    """The figures of PositionReport, for one task."""
    task: str
    items: int
    accuracies: list[float]
    relativeScores: list[float]
    sMeta: NotRequired[float]
    pMean: NotRequired[float]
    pRan: NotRequired[float]
    pVar: NotRequired[float]
    composite: NotRequired[float]
    pattern: NotRequired[Pattern]
    fit: NotRequired[PatternFit]


class TaskValidation(TypedDict):
    task: NotRequired[str]
    """Absent from the figures of all the items."""
    items: int
    chanceAccuracy: NotRequired[float]
    """Of an even guess. Open-ended items have none."""
    conditions: list[ConditionValidation]
    """`text` first, then the budgets in the evaluation's order."""
    gain: NotRequired[float]
    """The accuracy under the last budget less that under the first, in points."""
    gainInterval: NotRequired[Interval]
    """95%, by clip."""
    leaky: bool
    """Whether `text` beats chance, once corrected for the other tests."""


Thinking = Literal["on", "off"]


class TokenFloor(TypedDict):
    """A trial whose prompt has fewer tokens than this allows for its frames has lost some."""
    tokensPerFrame: float
    """For a frame of any size."""
    countsCached: bool
    """The server's count was seen to include cached tokens. Otherwise those that it reports are added."""
    bySize: dict[str, float]
    """Where sizes vary, the floors of those that were measured, as in \"518x291\"."""


TrajectoryClass = Literal["always-correct", "always-wrong", "increasing", "decreasing", "inverted-u", "u", "text-dominant", "other"]


class TrajectoryCount(TypedDict):
    trajectory: str
    """1 for correct and 0 for wrong at each step of the ladder, such as 0110."""
    items: int


class Trial(TypedDict):
    """An item under a condition."""
    id: str
    item: str
    condition: str
    clip: str
    task: str
    question: str
    options: list[str]
    truth: str
    """The letter of the right option or, where there are no options, the reference answer."""
    outcome: Outcome
    score: NotRequired[float]
    """From 0 to 1; absent when the trial failed."""
    choice: NotRequired[str]
    """The letter that the reply chose."""
    reply: NotRequired[Reply]
    failure: NotRequired[str]
    """Why the trial failed."""
    manifest: NotRequired[Manifest]
    """What the model saw. Lists leave it out."""
    strata: dict[str, str]
    """What else the dataset says of its item, such as its duration or domain."""
    seconds: NotRequired[float]
    """The length of its clip."""
    frames: NotRequired[int]
    """The frames planned for it, where its budget is a rate."""
    optionProbabilities: dict[str, float]
    """Those of the reply, for the letters of this item's options."""
    judgeReply: NotRequired[Reply]
    """What the judge wrote of the reply."""
    explanation: NotRequired[str]
    """How the reply came to its outcome, in a sentence. Lists leave it out."""


class TrialShape(TypedDict):
    """The largest request of an evaluation, which preflight tries first."""
    clips: int
    frames: int
    frameWidth: int
    frameHeight: int
    textCharacters: int
    interleaved: NotRequired[bool]
    """Some trial, this or another, has text before a clip in one message."""
    frameSizesVary: NotRequired[bool]
    """Some trial has frames of another size."""
    grid: NotRequired[GridShape]
    """In the budget protocol, whose largest trial is the one with the most pixels."""
    spacing: NotRequired[FrameSpacing]
    """Absent in an evaluation that 0.1.0 began, whose videos carry no true times."""
    assumedTokensPerFrame: NotRequired[int]
    """What passages were cut by, where the context has any."""


class UnknownTable(TypedDict):
    columns: list[str]
    suggested: ColumnMapping
    """What their names suggest."""


UnrankedReason = Literal["incomplete", "uninformative", "no-figure"]


class Upload(TypedDict):
    """A file that a team has sent, known by its content."""
    sha256: str
    bytes: int


class UploadChunk(TypedDict):
    """A piece of a file. REST takes the file itself."""
    sha256: str
    """SHA-256 of the whole file, in lower-case hex. Only the first piece needs it."""
    data: bytes
    bytes: NotRequired[int]
    """The whole file's size, in the first piece, so that one over a limit is refused before it is sent. REST takes Content-Length or Upload-Length."""


class UploadedDataset(TypedDict):
    """A dataset whose files have been uploaded."""
    file: str
    """What problems call the dataset file."""
    sha256: NotRequired[str]
    """SHA-256 of the dataset file. A folder has `tables` instead."""
    videos: NotRequired[dict[str, str]]
    """The SHA-256 of each video file, by the name that the dataset gives it."""
    frameFolders: NotRequired[dict[str, str]]
    """The SHA-256 of each folder's listing, by the name that the dataset gives the folder. A listing is an uploaded JSON object from the names of the folder's frames to their SHA-256."""
    tables: NotRequired[dict[str, str]]
    """For a folder of tables, such as MLVU's: the SHA-256 of each, by its name."""
    backgrounds: NotRequired[dict[str, str]]
    """The SHA-256 of each background video, by its file name."""
    passages: NotRequired[str]
    """SHA-256 of the file of passages."""
    subtitles: NotRequired[dict[str, str]]
    """The SHA-256 of each file of subtitles, by its name."""


class Usage(TypedDict):
    """An evaluation's model calls, preflight included. Stored replies that it reused cost nothing."""
    calls: int
    callsWithoutCounts: int
    """Calls whose reply gave no token counts, so that the figures below leave them out."""
    promptTokens: int
    cachedTokens: int
    """The part of `prompt_tokens` that the server had in its cache."""
    completionTokens: int
    meanLatencySeconds: NotRequired[float]
    longestLatencySeconds: NotRequired[float]
    cost: NotRequired[float]
    """In the currency of the checkpoint's price; absent without one."""


class Validation(TypedDict):
    """Whether a dataset's questions need their videos. Accuracies are in percent, pooled over items."""
    verdict: LeakVerdict
    summary: str
    items: int
    itemsLeftOut: int
    """Those with a trial that failed or never ran."""
    overall: TaskValidation
    byTask: list[TaskValidation]
    habits: list[HabitValidation]
    """Empty for open-ended items."""
    leaks: NotRequired[Leaks]
    """Absent when no reply to `text` came with option probabilities."""
    warnings: list[Warning]
    provenance: Provenance


class Verdict(TypedDict):
    """Whether a checkpoint has regressed, judged by its model's suite as it was when the checkpoint was posted."""
    model: str
    checkpoint: str
    step: NotRequired[int]
    state: VerdictState
    result: NotRequired[GateVerdict]
    """The worst of its entries' results, once it is decided."""
    summary: str
    """A readable summary. While the verdict is pending, it says what the verdict is waiting for."""
    revision: int
    """Starts at 1. Retrying one of the verdict's evaluations creates a new revision."""
    entries: list[EntryVerdict]
    awaitedEvaluations: list[str]
    """While it is pending: the evaluations that it waits for, its references' included."""
    decideTime: NotRequired[str]


VerdictState = Literal["pending", "decided", "skipped"]


class Warning(TypedDict):
    """Something that a reader of the results should know."""
    reason: str
    """Stable, for programs, such as REPEATED_FRAMES."""
    message: str


class Webhook(TypedDict):
    """A receiver that is told of a team's results. Messages are signed by the Standard Webhooks scheme."""
    id: str
    url: NotRequired[str]
    urlEnv: NotRequired[str]
    secretEnv: str
    events: list[str]
    model: NotRequired[str]
    createTime: str
    deleteTime: NotRequired[str]


class WebhookAttempt(TypedDict):
    time: str
    latencySeconds: float
    status: NotRequired[int]
    """Of the receiver's HTTP response."""
    failure: NotRequired[str]
    """Absent when it succeeded."""
    retryAfterSeconds: NotRequired[float]
    """The wait that the receiver asked for with Retry-After."""


class WebhookData(TypedDict):
    team: str
    model: str
    checkpoint: str
    step: NotRequired[int]
    labels: dict[str, str]
    revision: int
    """Of the evaluation or the verdict."""
    metrics: dict[str, float]
    """As in a HistoryPoint. An evaluation that failed or was cancelled has none."""
    calibration: bool
    evaluation: NotRequired[Evaluation]
    verdict: NotRequired[Verdict]


class WebhookDelivery(TypedDict):
    """One message to one webhook."""
    id: str
    """The `webhook-id` header of each attempt."""
    event: str
    model: str
    checkpoint: str
    evaluation: NotRequired[str]
    revision: int
    """Of the evaluation or the verdict."""
    state: WebhookDeliveryState
    attempts: list[WebhookAttempt]
    createTime: str
    nextAttemptTime: NotRequired[str]


WebhookDeliveryState = Literal["pending", "delivered", "failed", "cancelled"]


class WebhookMessage(TypedDict):
    """The JSON body that a receiver gets."""
    type: str
    """evaluation.ended or verdict.decided."""
    timestamp: str
    """When it happened."""
    data: WebhookData


class WebhookName(TypedDict):
    id: str


class Weights(TypedDict):
    """Weights that the gateway is to serve, through one of the operator's launchers."""
    launcher: str
    path: str
    """As the launcher sees it, under one of its roots."""
    marker: NotRequired[str]
    """A file in `path` that appears once the weights are whole. The launch waits for it."""


class SettingsKeywords(TypedDict):
    """All that decides what a model is shown and asked. What a request leaves out takes the paper's value."""
    protocol: NotRequired[Protocol]
    seed: NotRequired[int]
    """Decides every random draw. Default 0."""
    context: NotRequired[Context]
    positions: NotRequired[int]
    """Segments in the context, the probe included. Default 10."""
    frames_per_clip: NotRequired[int]
    """Default 6."""
    frame_width: NotRequired[int]
    """Default 800."""
    frame_height: NotRequired[int]
    """Default 600."""
    limit_clips: NotRequired[int]
    """Ask about this many clips only, drawn by seed. Backgrounds still come from the whole dataset."""
    max_tokens: NotRequired[int]
    """The most tokens in a reply. Default 512; in the budget and ablation protocols 128, or 256 for open-ended items."""
    system_prompt: NotRequired[str]
    prompt: NotRequired[str]
    """A template with {question} and, for multiple choice, {options} and perhaps {letters}."""
    delivery: NotRequired[Delivery]
    """Default: images."""
    thinking: NotRequired[Thinking]
    """Whether the model reasons before it answers. Default: as the server has it."""
    option_probabilities: NotRequired[bool]
    """Record the probability of each option's letter, where the server gives it."""
    extra_body: NotRequired[dict[str, Any]]
    """Merged into every request, object by object; a null removes a field. It is stored, so it must hold no secret."""
    where: NotRequired[dict[str, str]]
    """Ask only the items that have these values of task, kind or a stratum such as duration. `|` parts alternatives."""
    sample_items: NotRequired[int]
    """Ask only this many items, drawn by seed so that each task keeps its share."""
    replicate: NotRequired[int]
    """Replies are reused only under the same number, so another makes every call again."""
    timestamps: NotRequired[bool]
    """Puts each image's time before it, as \"<3.3 seconds>\". For the delivery images. Default: off, as in the papers."""
    recipe: NotRequired[Recipe]
    """Asks and averages as a benchmark does. A prompt or a token limit that is given wins over it."""
    budgets: NotRequired[list[str]]
    """The conditions of the budget protocol, such as 64f, 64f@302k, 64f/dense-start or 2fps. Default: text, 16f, 32f, 64f."""
    source: NotRequired[FrameSource]
    """Default: raw."""
    repeat_control: NotRequired[str]
    """One of the budgets, to be asked again with shifted frame times, which shows how much of the headroom is noise."""
    frame_ceiling: NotRequired[int]
    """Budgets of more frames are left out, and the report names them. Without it, one that does not fit is refused."""
    ablation_frames: NotRequired[int]
    """The frames of each clip in the ablation protocol, which takes `source` too. Default 16, at least 3."""
    at_positions: NotRequired[list[int]]
    """The positions to ask at. Default: all."""
    probe_frames: NotRequired[int]
    """Frames of the probe. Default: as `frames_per_clip`."""
    tokens_per_frame: NotRequired[int]
    """What a frame costs the model, so that a passage can be cut to the cost of a segment."""
    blind: NotRequired[bool]
    """Sends the questions without any video."""
    number_segments: NotRequired[bool]
    """Puts \"Segment 1:\", \"Segment 2:\" and so on before the segments of a context. Not for the delivery mp4."""
    repeat_question: NotRequired[bool]
    """Puts the prompt before a context as well as after it."""
    explain_items: NotRequired[int]
    """The explain protocol takes the position protocol's settings, and whole clips that hold this many items. Default 300."""
    lengths: NotRequired[list[int]]
    """The context lengths that it tries, in segments. Default: 3, 5, 10 and 20."""
    captioner: NotRequired[CheckpointName]
    """Makes it a two-stage model: this checkpoint describes each frame, and the evaluated one reads the captions."""
    caption_prompt: NotRequired[str]
    metric: NotRequired[Metric]
    """For open-ended items. Default: judge if there is one, or else token-f1."""
    judge: NotRequired[CheckpointName]
    rubric: NotRequired[str]
    """The judge's instructions, in place of the built-in ones."""
    judge_max_tokens: NotRequired[int]
    """Default 1024."""
    caption_max_tokens: NotRequired[int]
    """Default 256."""
