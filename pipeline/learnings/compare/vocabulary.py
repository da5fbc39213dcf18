"""The words that the comparison of two learnings treats specially. Any other is a name."""

# Groups of words that mean the same in a rule. The first stands for the rest.
SYNONYMS = """
    use using used prefer choose pick adopt favor favour utilize utilise employ
    store keep kept live save put place reside located belong stay persist hold held
    run ran execute invoke
    write written wrote author
    send sent deliver
    read load take taken
    build built
    require must mandatory need needed necessary compulsory shall
    allow permit permitted
    enable activate
    disable deactivate
    delete remove strip clear
    start begin
    max maximum limit cap restrict ceiling
    feed fed
    show shown display
    create generate
    fail failure
    expire expiry expiration lifetime ttl
    approve approval
    before prior ahead
    after afterwards
    every each all
    exceed beyond
    min minimum
    newer later higher
    older earlier lower
    database db
    repository repo
    config configuration
    environment env
    production prod
    development dev
    application app
    directory folder dir
    documentation docs
    dependency dep deps
    character char
    variable var
    message msg
    parameter param
    argument arg
    postgresql postgres
    kubernetes k8s
    javascript js
    typescript ts
    second sec
    minute mins
    hour hr hrs
    millisecond ms
"""

# Phrases, and the one word that each is read as.
PHRASES = {
    r"(?:is|are) (?:not|never) (?:allowed|permitted)": "not",
    r"can ?not|can't|won't|\w+n't|dont|no longer|no more": "not",
    r"(?:no|not) (?:more|longer|larger|bigger) than|not exceed|at most|up to": "max",
    r"(?:no|not) (?:less|fewer) than|at least": "min",
    r"instead of|rather than|in place of|in favou?r of|as opposed to": "instead-of",
    r"(?:turn|switch)(?:ed|s)? on": "enable",
    r"(?:turn|switch)(?:ed|s)? off": "disable",
    r"(?:go(?:es)?|went) (?:through|via|with)|rel(?:y|ies) on|stick (?:to|with)": "use",
    r"go(?:es)?(?= (?:in|into|under) )": "store",
    r"go(?:es)?(?= to )": "is sent",
    r"comes?(?= from )": "is read",
    r"(?:(?:is|are) valid|lives?|lasts?) for|(?<=\w )lasts": "expire after",
    r"times? out(?: after)?": "timeout",
    r"(?:has|have|needs?|ought) to|make sure(?: to| that)?|be sure to|ensure(?: that)?": "must",
    r"(listen(?:s|ing)?) on :?(\d{2,5})(?![.-]?\d| [a-z]+s\b)": r"\1 on port \2",
    r"(run(?:s|ning)?|serve[sd]?|available) on :?(\d{4,5})(?![.-]?\d| [a-z]+s\b)": r"\1 on port \2",
    r"in order to": "to",
    r"prior to|ahead of": "before",
    r"out of": "not in",
    r"pull[- ]requests?": "pr",
    r"continuous integration": "ci",
    r"(front|back)[- ]end": r"\1end",
    r"per ?cent": "%",
    r"(?<=\d )times": "",
    r"by hand": "manually",
    r"a single": "1",
    r"nightly": "every night",
    r"daily|once (?:a|per) day": "every day",
    r"weekly|once (?:a|per) week": "every week",
    r"monthly|once (?:a|per) month": "every month",
    r"hourly|once (?:an|per) hour": "every hour",
}

# These carry no part of a decision.
FILLERS = """
    a an the this that these those it its they them their we our you your i my please
    is are was were be been being do does did done will would should has have had there which who
    always every require use also then too both now currently simply actually really
    of as by with via through in on at for within inside into onto under during across per to
    and when whenever if while based
    本 的 来 了 都 要 请 使 用 是 在 把 应 该 须 必
    der die das den dem ein eine einen wir für mit immer ist sind wird werden
    le la les un une des du de pour avec toujours est el los las para con siempre
"""

# Either wording of a decision may have one of these and the other not.
LIGHT_NOUNS = "code file project value mode tool statement entry endpoint"
LIGHT = f"""
    store run write set get pass make define apply handle perform add include contain
    serve manage provide call happen give follow carry express treat occur {LIGHT_NOUNS}
"""

# Words that make a heading of a subject, as in "Retry policy".
HEADINGS = """
    policy strategy choice convention rule standard guideline practice approach handling usage
    setting setup config preference decision general note misc requirement workflow process
    management location option selection framework version tooling system method scheme
    library style format time layout structure naming name
"""

NEGATIONS = """
    not no never none nothing nobody neither nor avoid forbid forbidden ban banned prohibit
    prohibited disallow nicht kein keine keinen nie niemals pas jamais nunca não nao non
    не нет никогда 不 别 没 勿 禁 无 ない ません 안 않
"""

# A rule that gains or loses one of these is another rule.
QUALIFIERS = """
    only except unless without optional may can could max min exceed above below over before
    after until from or enable disable allow stop drop delete skip retire deprecate abandon
    off true false
"""

# A rule that says one of these tells of a change itself.
CHANGE = "now move switch replace migrate change anymore drop stop"

# Verbs that rules start with, and that often stand for one another.
VERBS = """
    hash encrypt sign send deliver emit log record return respond build bundle compile deploy host
    publish release ship install fetch load read query format lint test check validate verify cache
    retain retry limit expire name indent sort draw render show create generate merge
"""

OPPOSITES = """
    true/false enable/disable on/off yes/no before/after max/min above/below include/exclude
    allow/deny allow/block public/private sync/async ascending/descending
    uppercase/lowercase singular/plural single/double tab/space absolute/relative eager/lazy
    automatic/manual newer/older optional/require store/delete accept/reject
"""

# Two rules that each name a different one of these hold side by side.
SCOPES = """
    production/staging/development/test/ci/local/preview/release/debug
    frontend/backend/mobile/web/desktop client/server unit/integration/e2e
    ios/android linux/macos/windows read/write/connect request/response internal/external
"""

# A rule that starts so adds an item to a list, and does not choose the only one.
ADDITIVE = """
    add support open expose allow block ignore skip exclude include accept reject test reserve
    suppress silence whitelist allowlist forward publish enable disable install ship offer
    provide generate alert close revert fix see follow against
"""

# Requirements add up, and so does what is done with one of these verbs.
CUMULATIVE = "require mock verify record index escape document scan mask mark retry set"

# The object of one of these is the choice that was made. That of another verb is its subject.
CHOOSING = "use follow target return stay upgrade"

# A number after one of these names a thing, and is no amount or setting.
LABELS = "on http status error rule code issue ticket"

REASONS = r"because|since(?! v?\d)|so that|to (?:avoid|prevent)"

NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"once": "1", "twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60"}

SECONDS = {
    "millisecond": 0.001,
    "s": 1,
    "second": 1,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
    "day": 86400,
    "week": 604800,
}
