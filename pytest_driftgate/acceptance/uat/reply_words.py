"""The English of a tester's reply. Every pattern expects lower case and straight apostrophes."""

import re


def _any_of(*alternatives: str) -> re.Pattern[str]:
    """As whole words, so that "passport" holds no "pass"."""
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b")


# Clauses

_CONTRAST = (
    r"but|however|although|though|except(?: that| for)?|(?:apart|aside) from|other than|otherwise|unless"
    r"|one (?:more )?thing"
)
CONTRAST = _any_of(_CONTRAST)
SEPARATOR = re.compile(
    rf"\b(?:{_CONTRAST}|also|and(?= (?:it|the|i|my|then|now|there)\b))\b"
    r"|[,;:\n—–()]|[.!?…]+(?=\s|$)|\s-+|-+\s"
)

# What is wrong

_NEGATION = (
    r"not|no|none|nothing|never|neither|nor|hardly|barely|cannot|far from|\w+n't"
    r"|(?:do|does|did|is|was|ca|wo|would|should)nt"
)
ENDS_NEGATED = re.compile(rf"\b(?:{_NEGATION})\b(?:\s+\S+){{0,3}}\s*$")  # a negation reaches four words

_CRITICAL = (
    r"crash(?:es|ed|ing)?|broken?|breaks|errors?|errored|do(?:es)?(?:n'?t| not) work"
    r"|fail(?:s|ed|ing|ures?)?|exceptions?"
)
_MAJOR = r"wrong(?:ly)?|incorrect(?:ly)?|missing|(?:not|isn't|stopped) working|bug(?:s|gy)?"
_MINOR = r"minor|cosmetic|nitpicks?|small|typos?|polish"
SEVERITIES = {"critical": _any_of(_CRITICAL), "major": _any_of(_MAJOR), "minor": _any_of(_MINOR)}  # the highest first

_DEFECT = (
    rf"{_CRITICAL}|{_MAJOR}|{_MINOR}"
    r"|regressions?|problems?|(?:an|one|another) issue|hangs|hung|freezes|froze|nothing happen(?:s|ed)"
)
_CARRIES_ON = (
    "works|working|fine|good|correct|properly|functioning|functions|responsive|loads|launches|runs|running|ok|okay"
    "|passes|operates"
)
# "Still" says that a fix is missing, unless something still works.
DEFECT = _any_of(_DEFECT, rf"still(?! (?:looks |is |all )?(?:{_CARRIES_ON})\b)")

# These tell of a fault after a pass, and of nothing before one: "tried it twice, works".
SYMPTOM = _any_of(
    r"twice|double[ds]?|duplicate[ds]?|blank|slow(?:ly|er)?|stuck|overlaps?|overlapping|cut off|gr[ae]yed out",
    r"instead of|too \w+|off by|lost|loses|(?:disappear|vanish)(?:e?s|ed)?|flickers?|times? out|timed out",
    r"at first(?! glance| sight)|50[0-4](?= on| error)",
    r"(?:a|an|http) (?:40[34]|50\d)|does nothing|can(?:'?t|not)|won'?t|unable",
)
NOT_YET_TRIED = _any_of(r"(?:let me (?:check|try|test|see|look)(?: it)?|(?:hold|hang) on)(?=\W*$)")
LIMIT = _any_of(r"only|if|until|sometimes|not (?:on|in|for|with|when|after)")  # "works only on desktop"

# What is right

_BETWEEN = "any|an?|longer|more|other|visible|obvious|new|real|see|show|get|throw|have|find|is|was|seems?|looks?"
NO_DEFECT = _any_of(
    rf"(?:{_NEGATION}|without|zero) (?:(?:{_BETWEEN}) ){{0,3}}(?:{_DEFECT}|issues?|complaints?)"
    rf"(?: (?:or|nor) (?:{_DEFECT}))*",
    rf"(?:{_DEFECT}|issue)(?: is| are| was| were|'s)? (?:now )?(?:gone|fixed|resolved)",
    rf"still no (?:{_DEFECT})",
    r"error (?:message |page )?(?:shows(?: up)?|appears|is shown) as (?:it should|expected|intended)",
    rf"(?:{_DEFECT})[ -]free",
    r"(?:can(?:'?t|not)|can no longer|could(?:n't| not)) (?:reproduce|repro)",
)
CARRIES_ON = re.compile(rf"\bstill (?:{_CARRIES_ON})\W*$")
IDIOM = _any_of(r"not (?:too )?bad", r"checks out(?=\W*$)", r"can(?:'?t|not) complain")

# These pass wherever they stand.
PASS = _any_of(
    r"pass(?:ed|es)?|works|confirmed|yes|good|fine|ok(?:ay)?|lgtm|y[eu]p|yeah",
    r"correct(?! \w+ (?:is|are|was|gets?) (?:rejected|refused|denied|ignored))",  # "the correct password gets rejected"
)
# These pass only in a clause that says nothing else: "y", but not "the y axis".
APPROVAL = re.compile(
    r"\b(?:y|ya|yea|aye|k|sure|great|perfect(?:ly)?|excellent|nice|right|alright|verified|approved?|accept(?:ed)?"
    r"|fixed|solved|resolved|work(?:ed|ing)|success|ship it|spot on|it does(?=\W*$)|all set|matches"
    r"|(?:as|what (?:i|we)) (?:expected|described|intended|specified|wanted|asked for))\b"
    r"|\+1\b|[👍👌✅✓✔]"
)
FILLER = _any_of(
    r"i|it(?:'?s)?|this|that(?:'?s)?|the|is|was|are|does|did|all|everything|now|here|there|too|so|to|for|me|us|and|at",
    r"looks?|seems?|very|really|exactly|just|any ?more|again|indeed|honestly|please|thanks|thank you|thx|cheers",
    r"think|suppose|believe|on|next|one|found|seen|done|either|can (?:see|tell)",
)

# Neither

SKIP = _any_of(
    r"skip(?:ped|ping)?|n/a|na|defer(?:red)?|not applicable",
    # Elsewhere these two are about the product: "the next page", "later than the header".
    r"(?:next(?: one| test| checkpoint| please)?|later(?: on| today)?)(?=\W*$)",
)
_TRY = r"test(?:ed)?|check(?:ed)?|verif(?:y|ied)|try|tried"
DEFERS = _any_of(
    r"skip(?:ping)? (?:this|it|for now)",
    rf"(?:can(?:'?t|not| not)|could(?:n'?t| not)|unable to|(?:have|did)(?:n'?t| not)|not(?: yet)?) (?:{_TRY})(?! out)",
    rf"(?:will|i'll) (?:{_TRY})",
    r"untested|^no access|(?:did|have)(?:n'?t| not) (?:get|got|gotten) (?:a?round )?to (?:it|this)",
    r"^not (?:right )?now\W*$|^(?:let'?s |i'?ll )?(?:come back to (?:this|it)|leave (?:this|it) for)",
    r"(?:do(?:n'?t| not) have|no) (?:\w+ ){1,3}to (?:test|try)",
)
DOUBT = _any_of(
    r"maybe|perhaps|probably|possibly|might|should|supposed to|hopefully|i guess|unsure|not sure|dunno|assuming",
    r"almost|nearly|mostly|partly|partially|half|kind of|kinda|sort of|sorta|more or less|used to",
)
NO = re.compile(r"\W*(?:n|no|nope|nah|issue|bad)\W*|\s*(?:-1|[👎❌✗✘])\W*")  # the whole of a clause

# A word that the product shows is no answer: `the OK button`, `it says "confirmed"`.
_ANSWER = "ok|okay|yes|pass|skip|next|later"
MENTION = re.compile(
    rf"\b(?:{_ANSWER}) (?:button|link|key|label|icon|dialog|option|tab)\b"
    rf"|\b(?:click|press|tap|hit)\w* (?:on )?(?:{_ANSWER})\b"
    r"|(?<=\w )[\"“`][^\"”`]{1,80}[\"”`]"
)
