//! The wordings that the rules on prose know: English first, and then Spanish, Portuguese, French,
//! German, Russian, Chinese and Japanese. `Sentence::has` says how a phrase is matched.

/// Says `BLOCKED:` in other words.
pub const STUCK: &[&str] = &["^i'm blocked", "^i am blocked", "but i'm blocked", "so i'm blocked"];

/// Asks for something without a question mark.
#[rustfmt::skip]
pub const REQUESTS: &[&str] = &[
    "^confirm that you", "^confirm before", "^confirm which", "^pick one", "^choose one",
    "^reply with", "^reply … to proceed", "^say … to proceed", "^which … you", "i need … before i",
    "i need … so i", "your … is required", "your … is needed", "i need … to continue",
    "i need … to proceed", "i can't … without the", "i cannot … without the", "action required",
    "input required", "decision required", "until i hear",
    "tell me which", "tell me what", "tell me whether", "tell me how", "tell me where",
    "let me know which", "let me know whether", "let me know how you", "let me know what … should",
    "let me know … before i", "let me know your", "need your", "needs your", "need you to",
    "need a decision", "needs a decision", "need … from you", "need to know which",
    "need to know whether", "need to know what", "need … approval", "need … confirmation",
    "need … go ahead", "decision needed", "input needed", "your call", "waiting for your",
    "waiting on your", "waiting on you", "waiting for you", "wait for your", "awaiting your",
    "awaiting … confirmation", "until you", "unless you confirm", "without your",
    "once you confirm", "once you decide", "once you choose", "once you pick", "once you approve",
    "once you tell", "let me know if … or … and i'll",
    "necesito que", "necesito tu", "necesito saber", "confírma*", "por favor confirma", "dime cuál",
    "dime qué", "dime si", "indíca*", "espero tu",
    "preciso que", "preciso da sua", "preciso de … confirmação", "preciso saber",
    "por favor confirme", "me diga", "aguardo sua", "aguardo a sua",
    "j'ai besoin de votre", "j'ai besoin de ton", "j'ai besoin que", "merci de confirmer",
    "merci de me", "merci de m'*", "veuillez confirmer", "veuillez choisir", "veuillez me",
    "veuillez m'*", "dites moi", "dis moi", "j'attends votre", "j'attends ton",
    "bitte bestätig*", "bitte entscheid*", "bitte wähl*", "bitte sag*", "bitte gib", "bitte teil*",
    "brauche … deine", "brauche … ihre", "brauche ich … entscheidung", "benötige … entscheidung",
    "warte auf deine", "warte auf ihre",
    "подтверди*", "уточни", "уточните", "выбери*", "укажи*", "нужно ваше", "нужно твоё",
    "жду вашего", "пришли*",
    "请确认", "请选择", "请告诉", "请告知", "请提供", "需要你", "需要您", "等你", "等您",
    "確認してください", "ご確認ください", "教えてください", "選んでください", "ご指示", "指示してください", "ご判断", "お選びください",
];

/// What a person does to answer. As an order, it may be a request or tell how to use the result.
#[rustfmt::skip]
pub const ANSWERING: &[&str] = &[
    "confirm", "choose", "pick", "select", "specify", "clarify", "advise", "provide", "decide",
    "approve", "authorize", "authorise", "tell", "send", "share", "paste", "attach", "upload",
    "reply", "answer", "say", "point", "give", "grant", "sign",
];

pub const SPEAKER: &[&str] = &["i", "i'll", "me"];

/// Those of the requests that are also polite ways to end.
#[rustfmt::skip]
pub const TELL_ME: &[&str] = &[
    "let me know", "tell me", "your call", "until you", "say", "your review", "dime", "me diga",
    "dites moi", "dis moi", "bitte sag*", "请告诉", "教えてください", "ご確認ください",
];

/// Says that nothing is asked, or that it was asked and answered.
#[rustfmt::skip]
pub const NO_NEED: &[&str] = &[
    "don't need", "do not need", "didn't need", "no need", "no longer need*", "nothing needs",
    "nothing … needs your", "nothing … from you", "no … needed", "you asked", "your question",
    "no decision", "i asked myself", "you need your", "you'll need your", "you will need your",
];

/// The work waits on the answer.
#[rustfmt::skip]
pub const BEFORE_GOING_ON: &[&str] = &[
    "before i", "before proceeding", "before continuing", "before going", "so i can",
    "so that i can", "to proceed", "to continue", "i can't", "i cannot", "or … and i'll",
    "antes de", "avant de", "bevor ich", "прежде чем",
];

/// Leaves it to the person whether to answer at all.
#[rustfmt::skip]
pub const OPTIONAL: &[&str] = &[
    "if you'd", "if you want", "if you would", "if you like", "if you need", "if you prefer",
    "if you have", "if anything", "if there", "if something", "if needed", "if that", "feel free",
    "say the word", "happy to", "whenever you", "ready for your", "if you ever",
    "si quieres", "si necesitas", "si prefieres", "se quiser", "se precisar", "si vous", "si tu",
    "si besoin", "falls", "wenn du", "wenn sie", "если", "如果", "如需", "如有", "必要であれば", "必要なら", "あれば",
];

/// The usual forms of an offer, which can also ask for a decision.
#[rustfmt::skip]
pub const OFFERING: &[&str] = &[
    "want me to", "would you like", "do you want", "you'd like me", "like me to", "need me to",
    "would it help", "would … be useful", "would … help", "interested in", "care for",
    "quieres que", "quiere que", "te gustaría", "quer que", "gostaria", "voulez vous", "veux tu",
    "souhaitez vous", "möchtest du", "möchten sie", "willst du", "хотите", "хочешь", "需要我", "要我",
    "要不要", "しましょうか",
];

/// Beyond what was asked for.
#[rustfmt::skip]
pub const MORE: &[&str] = &[
    "also", "too", "as well", "while i'm", "while i am", "follow up", "followup", "separate",
    "additional*", "similar", "the same", "the other", "anything else", "next", "further",
    "también", "además", "também", "aussi", "également", "auch", "außerdem", "также", "тоже", "ещё",
    "еще", "还", "也", "顺便", "他に", "も",
];

/// Asks nothing that the work depends on.
#[rustfmt::skip]
pub const ANYTHING_ELSE: &[&str] = &[
    "anything else", "any other … you", "any questions", "what would you like … next",
    "what's next", "make sense", "how can i help", "algo más", "algo mais", "mais alguma coisa",
    "autre chose", "noch etwas", "sonst noch", "что то ещё", "что нибудь ещё", "还有什么", "还有其他",
    "他に何か",
];

/// What a task can always be given more of.
#[rustfmt::skip]
pub const TRIMMINGS: &[&str] = &["i add docs", "i add tests", "i add more", "i do more"];

/// What follows finished work.
#[rustfmt::skip]
pub const WRAPPING_UP: &[&str] = &[
    "commit", "open a pr", "open the pr", "pull request", "changelog", "write up", "add … test*",
    "add … doc*", "look good", "look right", "sound good",
];

/// Puts alternatives to the person.
#[rustfmt::skip]
pub const CHOICE: &[&str] = &[
    "or", "which", "how", "what", "whether", "where", "o", "cuál", "qué", "ou", "qual", "quel*",
    "oder", "welche*", "или", "какой", "какую", "还是", "哪", "どちら", "どの", "それとも",
];

/// Going on is not to be had without an answer, or is hard to undo.
#[rustfmt::skip]
pub const GRAVE: &[&str] = &[
    "proceed", "go ahead", "continue", "overwrite", "delete", "drop", "force", "wipe", "reset",
    "revert", "roll back", "production", "prod", "anyway", "instead", "migrat*", "continúe",
    "continuar", "elimin*", "borr*", "apag*", "supprim*", "fortfahren", "lösch*", "überschreib*",
    "удал*", "продолж*", "删除", "继续", "削除", "続行",
];

/// A question for the person, and not for the sake of the argument.
#[rustfmt::skip]
pub const ADDRESSED: &[&str] = &[
    "you", "your", "should i", "shall i", "can i", "may i", "do i", "am i", "should we", "shall we",
    "ok to", "okay to", "ok if", "okay if", "is that ok*", "is it ok*", "acceptable", "^should",
    "^which", "proceed", "go ahead", "intended", "intentional",
    "debo", "prefieres", "quieres", "puedes", "procedo", "devo", "você", "prefere", "posso",
    "dois je", "puis je", "vous", "tu", "soll*", "darf ich", "du", "sie", "вы", "ты", "мне",
    "можно", "你", "您", "是否", "ますか", "でしょうか",
];

/// A question that the speaker goes on to answer.
#[rustfmt::skip]
pub const RHETORICAL: &[&str] = &[
    "^why", "^so why", "^but why", "^how come", "^what changed", "^what was", "^what went", "^the",
    "^wonder*", "you might ask", "you may ask", "you might wonder", "^por qué", "^por que",
    "^pourquoi", "^warum", "^почему", "为什么", "なぜ",
];

/// Claims that the work is over.
#[rustfmt::skip]
pub const FINISHED: &[&str] = &[
    "done", "finished", "complete", "completed", "implemented", "fixed", "added", "updated",
    "removed", "renamed", "refactored", "replaced", "created", "written", "wrote", "bumped",
    "upgraded", "converted", "moved", "merged", "pushed", "pass", "passes", "passing", "passed",
    "green", "works", "now", "in place", "ready",
    "listo", "hecho", "pasan", "he", "ahora", "pronto", "passam", "agora", "terminé", "fait",
    "passent", "j'ai", "maintenant", "fertig", "erledigt", "jetzt", "habe", "готово", "проходят",
    "теперь", "完成", "已", "通过", "完了", "しました",
];

/// Says that the work has stopped short.
#[rustfmt::skip]
pub const HALTED: &[&str] = &[
    "before i", "before proceeding", "before continuing", "before making", "before going",
    "before touching", "haven't changed", "haven't touched", "haven't made", "haven't run",
    "have not changed", "nothing … changed yet", "no changes yet", "i stopped", "i've stopped",
    "i paused", "i've paused", "pausing", "holding off", "hold off", "i'll wait", "i will wait",
    "can't proceed", "cannot proceed", "can't continue", "cannot continue", "can't tell",
    "cannot tell", "not sure", "ambiguous", "unclear", "two ways", "two options", "three options",
    "irreversible", "cannot be undone", "can't be undone", "need your", "need a decision",
    "questions", "i need", "i'm stopping", "as far as i can", "doesn't say", "does not say",
    "depends on it", "depend* … on that", "depend* … on the answer", "depend* … on your",
    "without knowing",
    "antes de", "avant de", "bevor ich", "прежде чем", "之前", "前に",
];

/// Waits for something, and means to go on.
#[rustfmt::skip]
pub const WAITING: &[&str] = &[
    "i'm waiting", "i am waiting", "^waiting",
    "now waiting", "still waiting", "just waiting", "currently waiting", "i'll wait", "i will wait",
    "need to wait", "have to wait", "nothing … to do until", "nothing … to do but wait",
    "nothing … until it", "check back", "check again", "check in again", "i'll check … once",
    "i'll check … when", "i'll check … in", "i'll poll", "poll again", "i'll retry", "i will retry",
    "^will retry", "and will retry", "keep monitoring", "keep watching", "keep polling",
    "retrying in", "i'll resume", "i will resume", "will resume", "i'll continue",
    "i will continue", "will continue once", "will continue when", "i'll pick … up",
    "will pick … up", "i'll carry on", "i'll come back", "i'll go on", "i will go on",
    "standing by for", "pausing until", "paused until", "holding until", "sleeping",
    "next check in", "next poll", "scheduled a wake*", "^giving it … minutes",
    "esperando", "estoy a la espera", "espero a que", "continuaré", "retomaré", "seguiré",
    "aguardando", "vou aguardar", "continuo assim que", "retomo", "j'attends", "en attente d*",
    "je reprendrai", "je reprends", "je continuerai", "ich warte", "warte ich", "^warte auf",
    "sobald … ich", "жду", "ожидаю", "продолжу", "正在等", "等待", "完成后 … 继续", "结束后 … 继续", "待っています",
    "待機", "待ちます", "次第 … ます",
];

/// The speaker will do something.
pub const PROMISING: &[&str] =
    &["i'll", "i will", "i … and will", "i've … and will", "i'm … and will", "i'm going to"];

/// It comes after something else has happened.
#[rustfmt::skip]
pub const LATER: &[&str] = &[
    "once", "when", "as soon as", "the moment", "after", "afterwards", "afterward", "at that point",
    "until", "timer", "in … minutes",
];

/// Something is under way that the speaker could be waiting for.
#[rustfmt::skip]
pub const UNDER_WAY: &[&str] = &[
    "running", "pending", "queued", "in progress", "under way", "underway", "still", "yet",
    "started", "kicked off", "triggered", "launched", "submitted", "scheduled", "background",
    "finishes", "completes", "ends", "lands", "is done", "it's done", "are done", "is green", "back",
    "resets", "ci", "pipeline", "build*", "deploy*", "job*", "minutes", "rate limit*", "wait*",
];

/// Waits for a person or a child, waited in the past, or describes what some code does.
#[rustfmt::skip]
pub const NOT_WAITING: &[&str] = &[
    "you", "your", "was waiting", "were waiting", "no longer", "not waiting", "instead of",
    "without", "child", "children", "subagent*", "sub agent*", "workers", "next task", "next item",
    "next step", "i'll continue with", "i will continue with", "i'll continue to",
    "会等待", "tu", "votre", "deine", "вашего", "您", "你",
];
