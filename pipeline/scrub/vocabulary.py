"""Words that stand near a secret or in its place, in code and prose, and are none."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A pattern for what people type when they make a secret up.
MADE_UP = r"(?i)secret|fake|dummy|test|hunter|^(?:my|super|top|dev|abc|some)"

# Never a value, even in quotes.
NO_VALUE = _words("""
    null nil none nothing undefined true false yes no on off empty unset blank n/a na tbd todo
    fixme required optional string str text int integer number bool boolean bytes any object
    unknown auto disabled enabled hidden masked redacted removed omitted placeholder value
    include omit same-origin bearer basic inherit env void nan
""")

# Values only where nothing but a value can stand.
ORDINARY = NO_VALUE | _words("""
    a about above absent after again all already also always an and another are as at available
    bad be because been before being below between both broken but by can cannot case common
    complete complex correct could current default did different do does done down each easy either
    else enough error even ever every everywhere fail failure fine first for forgotten from given
    gone good great had hard has have here how i if important in incorrect inline insecure inside
    instead into invalid is it its just kept known last later left legacy less like live long lost
    lowercase made mandatory may me more most much must my necessary never new next not now of ok
    okay old once one only or other our out over plain plaintext please present private prompt
    public random read ready real reset right safe same saved secure see sensitive sent set short
    should shown similar simple since so some something stale static still strong such sufficient
    than that the their them then there these they this those through to too two under unique unless
    unsafe until up uppercase use valid very via visible was we weak were what whatever when where
    whether which while who why will with within without worth would written wrong yet you your
    yours arg args argument argv array async await auth body buffer callback char check class code
    column config const content context cred credential credentials creds ctx data def delete dict
    email entry field file flag float fn form func function get handler hash header id import
    input item key keychain keyring label lambda length let list login manager map match message
    method model name obj option options param parameter params pass passphrase passwd password
    path payload pin policy property pw pwd raw req request res response result return row secret
    secrets self settings source state stdin store token tokens type url user username val var
    varchar variable vault word yield authentication authorization scheme format prefix support
""")

# A text of several words with one of these is a message or a label, not a passphrase.
MESSAGE = _words("""
    password passwords passphrase token tokens key required must should cannot invalid incorrect
    enter please your characters least missing error failed expired provide confirm match
    forgot optional wrong empty not see used authentication login user account value string
""")

# A name that ends in one of these is about a secret, and does not hold one.
ABOUT = _words("""
    age algorithm alias arn at attempts attr budget cache cmd code column command config count
    counter created date days description digest dir directory domain enabled encoding endpoint env
    error expiration expires expiry field file filename fingerprint format hash hashed header help
    hint host id identifier ids in index input issuer kind label len length lifetime limit location
    max message method min mode name names nonce num offset param parameter path pattern placeholder
    policy port prefix prompt provider pub public ref reference regex required rounds rules scope
    scopes seconds selector sha size source state status store strength suffix text thumbprint time
    timeout title ttl type uri url usage user username uuid var variable version vault checksum etag
""")

# A name that ends in one of these holds what it would hold without them.
QUALIFIER = _words("""
    prod production dev development staging stage test local live qa uat old new current previous
    primary secondary backup admin root value val str string plain plaintext raw base b confirm
    confirmation again db default v
""")

# What follows one of these is no secret, however close to the name of one it stands.
OTHER_THINGS = _words("""
    id ids uuid guid uid kid sid hash sha md checksum digest fingerprint thumbprint etag commit
    branch tag revision version build release image container pod trace request error code ticket
    issue name named called user username host hostname file folder class function method type
    public publishable address deploy deployment job run row order account tenant
    project workspace org zone customer invoice event sheet spreadsheet doc document channel after
    before cursor nonce boundary
""")

# A line with one of these is an English sentence, and no command or row of a table.
GRAMMAR = _words("""
    a an and are as at be but by can for from has have i in is it my not of on or our so that the
    this to was we when which will with you your
""")

# The small words of sentences in other languages.
FOREIGN = _words("""
    der die das und nicht ist ein eine muss wird mit für von auf oder aber sein noch bitte zu
    les des une est pas pour dans avec doit être que qui sur trop par le la de du et
    los las una del con para por debe cuando pero muy como ser está el en un se
    não uma com deve muito foi della che non per essere troppo il di het een niet moet van voor
""")

# What the names of resources, settings and packages are made of, unlike a passphrase.
TECHNICAL = (
    ORDINARY
    | ABOUT
    | QUALIFIER
    | _words("""
    access account action adapter agent api app application apps argo aws azure backend bar bcrypt
    browser bucket build ci cli client cloud cluster component connection console controller core
    create dashboard database deploy deployment docker docs driver encrypt encryption engine event
    example export external factory feature filter fix flow foo forgot form frontend gateway gcp
    generate generator git github gitlab google grafana group handler helm helper http https image
    init internal job js json jwt kube kubernetes lib link linux load loader log logs mail main
    management master middleware migration mobile module mysql network node npm oauth operator
    package page plugin portal postgres process profile project proxy python query queue react
    recovery redis refresh registry release remote repo rest role rotate rotation route router
    schema screen script sdk security server service services session setup shared sign spring sql
    ssh ssl storage strategy sync system table task team template terraform tests tls toggle tool
    ui update users util utils validate validation validator verify view web window windows worker
    change checker meter expired hashing length reuse history lock lockout login logout signup
    crypt decrypt unlock
""")
)
