"""What a passage speaks of, in any language: a secret, or something public that looks like one.

The topics are `password`, `account`, `key`, `row` (a primary key) and `public`. Their patterns are
for text in lower case, with the words of each name apart.
"""

from pipeline.scrub.model import regex

SECRETS = ("password", "key")
NO_SECRETS = ("public", "row")

PASSWORD_WORDS = (
    r"pass ?(?:w[oö]?r?[dt]|phrase|code|ord)|\b(?!bypass|surpass|compass)[a-z]*pass\b(?! ?: test)"
    r"|\b[a-z]{0,5}pwd?\b|\bp(?:sk|word|sswd)\b|\bunlock|\bdecrypt|keystore|kennw[oö]rt|contrase[nñ]"
    r"|\bclave\b|mot de passe|\bmdp\b|\bsenha|palavra passe|wachtwoord|\bhas[łl][oae]|\bhesl[oae]"
    r"|l[öo]senord|salasan|adgangskode|kodeord|[şs]ifre|\bparol|jelsz[oó]|lozink|\bgeslo|slaptažod"
    r"|kata (?:sandi|laluan)|\bsandi(?:nya)?\b|nenosiri|mật khẩu|mat khau|парол|лозинк|κωδικ|סיסמ"
    r"|كلمة (?:ال)?(?:مرور|سر)|رمز|گذرواژه|پاس ?ورڈ|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|รหัส|密[码碼]|口令"
    r"|パスワード|暗証|合言葉|비밀번호|비번|암호|패스워드"
)
_ACCOUNT_WORDS = (
    r"\bcred(?:s|entials?|enciales|enciais|enziali)?\b|\b(?:log(?:ged|s)?|sign(?:ed|s)?) ?[io]n\b"
    r"|\bwi ?fi\b|\bwpa|\bsudo\b|keychain|zugangsdaten|identifiants|логин|账号"
)
_KEY_WORDS = (
    r"(?<!mon|don|tur|hoc|hot)keys?\b|token|secret|\b(?:sec|tok|pat|priv|seed|vault)\b"
    r"|\bo?auth(?!or\b|ors|ored)|bearer|\bjwt|hmac|\bsign(?:er|ing)\b|\bpepper|\b[th]?otp\b"
    r"|\b[2m]fa\b|cookie|licen[cs]e|encrypt|cipher|\bunseal|\bleaked|\brevoke|\brotate|schlüssel"
    r"|geheim|\bcl(?:é|ef?\b)|\bjeton|\bchave|segredo|\bllave|chiave|segret|sleutel|klucz|klíč|nyckel"
    r"|nøgle|nøkkel|anahtar|\bkunci|khóa|ключ|токен|секрет|κλειδ|מפתח|مفتاح|توكن|کلید|कुंजी|टोकन"
    r"|[密秘][钥鑰]|令牌|凭证|トークン|キー|鍵|シークレット|토큰|키[는가를:]|시크릿"
)
_PUBLIC_WORDS = (
    r"\b(?:pub(?:lic|lishable)?|host|site|cache|idempotency|foreign|sort|partition|object|duplicate"
    r"|row|gpg|pgp|recv|web ?socket|from|lookup|dedupe?|kms|using [a-z]{0,3}[rd]sa) ?keys?\b"
    r"|\b(?:page|next|continuation|pagination|sync|design) ?token\b|\btoken (?:contract|address)"
    r"|\b(?:[gu]?u?ids?|[cks]id|sha\d*(?:sum)?|md5\w*|hash(?:e[ds])?|checksums?|digests?|integrity"
    r"|etag|fingerprint|thumbprint|commit(?:s|ted)?|revision|git [a-z]+|nonce|cursor(?= ?[=:\"])"
    r"|trace|span|correlation|certificate|cert|pub(?:lic|key)?|ssh (?:rsa|ed25519)|serial|slug"
    r"|nanoid|ulid|uuidgen|transaction|txn?|cached?|docker (?:run|ps|create|build)|container|png"
    r"|jpe?g|image|video|blob|signature|ciphertext|web ?socket|ipfs|h1)\b"
)
_TOPICS = (
    rf"(?P<public>{_PUBLIC_WORDS})|(?P<row>\bprimary keys?\b)|(?:(?P<password>{PASSWORD_WORDS})"
    rf"|(?P<account>{_ACCOUNT_WORDS})|(?P<key>{_KEY_WORDS}))"
    r"(?!s? (?:count|usage|limit|budget|length|field|policy|page|test|name|type|manager)s?\b)"
)


def topics_of(text: str) -> list[str]:
    """In the order of their mention."""
    return [mention.lastgroup or "" for mention in regex(_TOPICS).finditer(_spaced(text))]


def first_topic(text: str) -> str:
    return next(iter(topics_of(text)), "")


def last_topic(text: str) -> tuple[str, int]:
    """What was last spoken of, if anything, and how many characters ago."""
    spaced = _spaced(text)
    if mentions := list(regex(_TOPICS).finditer(spaced)):
        return mentions[-1].lastgroup or "", len(spaced) - mentions[-1].end()
    return "", len(spaced)


def _spaced(text: str) -> str:
    return regex(r"(?<=[a-z])(?=[A-Z])|[_-]").sub(" ", text).lower()
