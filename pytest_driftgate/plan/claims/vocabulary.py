"""The words by which plans say what exists and what they will do. Every word that yields a claim is here.

Unless it says otherwise, a pattern matches the clause before or after a token, in lower case. There, § stands for a
path, ¤ for a name, ¶ for a line reference and ¢ for other code. A new phrasing is a word in one of these lists, and a
row in `tests/plan/test_wording.py`.
"""

import re

from pytest_driftgate.plan.claims.patterns import any_of, pattern, phrase

# What a real sign in a plan is read as, so that "§3" is not taken for a path.
SIGNS_SPELLED_OUT = {"§": "section ", "¶": "paragraph ", "¤": "currency ", "¢": " cents"}

# Frequent in English, and no common word of its neighbours, as "a", "in", "do" and "for" are.
ONLY_IN_ENGLISH = frozenset(
    "the and of to with from that this it its not if when by on are be should must add each all".split()  # noqa: SIM905
)

# --- Tokens. These match the text as it is written.

NOT_A_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!etc)"
ROUGHLY = r"(?i:around|near|about|approx\.?|roughly)"
LINE = r"(?i:lines?|line\(s\))"
UP_TO = "(?:to|through)"
BEFORE_A_RELEASE = r"(?:(?<=\buses )|(?<=\bpins )|(?<=\bon ))"
PLURAL_ENDINGS = ("(s)", "(es)")
SIZE_COLUMN = "lines"  # a lone number under it is a file's length
LINES_COLUMN = pattern(r"\W*lines?(?:\(s\)| numbers?| range)?\W*")
NAMES_A_COMMIT = pattern(r"\b(?:commit|sha|revision|merged in|landed in|fixed in)\b\W{0,5}$", re.IGNORECASE)
NAMES_A_TAG = pattern(r"\btag(?:ged)?\W{1,4}$", re.IGNORECASE)
DEPENDS_ON = pattern(r"\b(?:project|package|[Ww]e) (?:already|currently) depends? on $")
PLANNED_AT = pattern(
    r"^[\W_]{0,8}planned[ _-]at\b[^\n]{0,60}?(?<![\w-])([0-9a-f]{7,40})(?![\w-])", re.IGNORECASE | re.MULTILINE
)
FILE_SUFFIXES = frozenset(
    """
    py pyi pyx ipynb md mdx rst txt toml yaml yml json jsonl cfg ini conf env lock sh bash zsh ps1 bat js jsx mjs
    cjs ts tsx vue svelte html css scss tcss sql proto rs go java kt rb php swift c h cc cpp hpp cu cs xml xsd csv
    tsv tf j2 jinja jinja2 tmpl template example png svg jpg gif pdf log db sqlite h5 pt pkl parquet spec wxs in
    """.split()  # noqa: SIM905
)
FILES_WITHOUT_SUFFIX = any_of("Makefile Dockerfile Justfile Procfile LICENSE CODEOWNERS")
PLACEHOLDER = pattern(
    r"[*?{}<>$%\[\]…]|\.\.\.|YYYY|(?<![A-Za-z])(?:X+|N{2,}|x{3,})(?![A-Za-z])"
    r"|path[/_]to[/_]|(?:^|/)(?:(?:test_)?(?:foo|bar)|your[_-]\w+)[./]"
    r"|^(?:Pascal|[Cc]amel|UpperCamel|mixed)Case$|^CapWords$|^(?:My|Your|Foo)[A-Z]|(?:^|/)my[_-]"
    r"|(?:^|[/_])(?:specific|some|something)[_.]|(?:^|/)(?:test_)?file(?:name)?\."
)
PLACEHOLDER_VALUE = pattern(r"(?<![A-Za-z])(?:X+|N{2,}|x{3,})(?![A-Za-z])|<[\w -]+>|\.\.\.|…")

# --- Orders: a verb, and what stands between it and the token.

CREATE = any_of("create add write implement introduce define scaffold generate build declare author")
MODIFY = any_of(
    "modify update edit change extend refactor fix patch rewrite adjust enhance amend revise rework simplify adapt "
    "deprecate tweak alter expand convert migrate split harden reorder improve optimize optimise repair tighten relax "
    "restructure reimplement"
)
DELETE = any_of("delete, remove, drop, eliminate, retire, get rid of, rip out, take out, purge")
RENAME = any_of("rename move relocate")
REPLACE = any_of("replace swap supersede inline merge consolidate fold")
EXTRACT = any_of(
    "extract expose export store save emit produce output document record copy put place make provide override"
)
USE = any_of("call invoke reuse")
OTHER_VERBS = any_of(
    "use import run read see pass return check verify ensure test keep wire register set follow load raise apply "
    "mock open find confirm assert review inspect append insert include accept leave preserve"
)
VERB = pattern(
    rf"(?<![\w-])(?:(?P<create>{CREATE})|(?P<modify>{MODIFY})|(?P<delete>{DELETE})"
    rf"|(?P<rename>{RENAME})|(?P<replace>{REPLACE})|(?P<extract>{EXTRACT})"
    rf"|(?P<use>{USE})|(?P<other>{OTHER_VERBS}))(?= |:|$)"
)
ORDER_MAY_FOLLOW = pattern(
    r"(?:^|[:,(—–→>\]]| -|\b(?:and|then|also|or|to|will|shall|should|must|we|just|now|first|finally|completely|'ll)"
    r"|\b[a-z]{1,2}\d[\w.]*)\W*$"
)
# The same ideas as a description: "creates", "adding", "was removed".
CREATING = phrase(
    r"creat\w+, add(?:s|ed|ing|ition)?, new(?:ly)?, introduc\w+, implement(?:s|ed|ing)?, defin(?:e|es|ing), "
    r"writ(?:e|es|ing|ten), generat\w+, propos\w+, extract(?:s|ed|ing)?, gains?, future, planned, "
    r"produc(?:e|es|ed), outputs?, scaffold\w*"
)
REMOVING = phrase(
    r"remov\w+, delet\w+, drop(?:s|ped|ping)?, renam\w+, replac\w+, eliminat\w+, retir\w+, dead, unused, obsolete, "
    r"no longer"
)

PREPOSITION = phrase(
    "to in into inside within from of for with on at by via as after before under above below using like than when "
    "if so that which where because through over between near alongside following per without instead is are "
    "around about against across until while during behind among beside since unless except"
)
PLACE_PREPOSITIONS = ("to", "in", "into", "inside", "within", "from", "of")
KIND_OF_THING = any_of(
    "function functions method methods class classes dataclass helper helpers constant constants module modules file "
    "files fixture enum model exception property decorator script package directory folder definition type protocol"
)
KIND_OF_FILE = ("file", "files", "module", "modules", "script", "package", "directory", "folder")
FILLER = rf"(?:(?:the|a|an|our|its|this|both|new|existing|current|private|public|async|static|test|{KIND_OF_THING}) )*"
# After a mention, these nouns show that the verb is about a use of the thing and not the thing itself.
MERE_USE = pattern(
    r"(?:'s)? ?(?:(?:(?:,|, and|and|or) |/ ?)[§¤] ?)*(?:\w+ )?"
    + any_of(
        "calls? callers? call-sites? imports? usages? uses references? mentions? invocations? checks? tests? support "
        "handling entry entries exports? re-exports? mocks? assertions? docs? docstrings? sections? examples? logic "
        "wrapping dependency cases? branch coverage patterns? links? lines? blocks? inheritance decorators? wiring"
    )
    + r"\b"
)
# What may follow a token that is itself the object: anything but another noun, as in "remove `a.py` duplication".
ENDS_THE_OBJECT = pattern(
    r"$| ?[^\w\s§¤¢']| (?:and|or|[a-z]+ly|file|itself|altogether|too|containing|extending|implementing)\b"
    rf"| {PREPOSITION.pattern}"
    rf"|(?: [a-z-]+){{0,2}} (?:{KIND_OF_THING}|field|attribute|param(?:eter)?|argument|option|flag|key|callback)s?\b"
)
# After the name of a class: "`Cart` static methods".
MEMBERS = pattern(r" (?:(?:static|class|instance|private|public|helper) )?(?:methods|fields|attributes)\b")
A_CLASS = pattern(r"¤ (?:class )?$")
ARE_METHODS = pattern(r"(?:(?:,|,? and) ¤)* methods?\b")
USE_BEFORE = phrase("calls? imports? importing references? tests? usages? uses links? mentions? exports?")
FILE_OF_TESTS = pattern("test (?:file|script|module)")  # a kind of file, and no use of one
_EARLIER_OBJECTS = rf"(?:[§¤](?: {KIND_OF_THING})?(?:,|,? (?:and|or|plus)| ?[/+&]) ?{FILLER})*"
DIRECT_OBJECT = pattern(rf":? ?(?:[a-z][\w-]*,? ){{0,4}}(?:[a-z]+: )?{_EARLIER_OBJECTS}")
ONLY_FILLER = pattern(rf":? ?{FILLER}{_EARLIER_OBJECTS}")
ENDS_IN_KIND_OF_THING = pattern(rf"{KIND_OF_THING}:? {_EARLIER_OBJECTS}$")
LIST_SEPARATOR = pattern(r",| and ")
ENDS_A_REMOVAL = pattern(r"[—–→;]|\b(?:with|by|for|favou?r|so|since|because|as|but|except|which|that|when|where|if)\b")
REUSES = pattern("reuse")
ON_AN_OBJECT = pattern(" on ")  # "call `x()` on the response"
INTO_A_FILE = pattern(r" (?:to|into) §")
TO_NO_FOLDER = pattern(r" (?:to|from|as) (?!\S*/)")  # "add `a.py` to the list"
NAMES_A_FOLDER = phrase("create directory directories folders? packages? modules?")
NAMES_A_BRANCH = phrase("branch branches worktrees? checkout")
ADDS = pattern(r"\badd\b")
ADDS_OR_CREATES = pattern(r"\b(?:add|create)\b")
CREATES_OR_EDITS = pattern(rf"\b(?:create ?(?:/|or) ?{MODIFY}|{MODIFY} ?(?:/|or) ?create):? {FILLER}$")
MADE_IF_ABSENT = pattern(r" ?[(,—–-] ?create (?:it )?if ")
ONLY_A_USE = pattern(r"\bcalls? $")  # "add a call to `x`"
OF_ITS_USES = pattern(  # "update the callers of `x`"
    r"\b(?:tests?|callers?|call[ -]?sites?|imports?|importers?|usages?|uses?|users|consumers|mocks?|mentions?"
    r"|examples?|docs|documentation) $"
)
# "Add tests for `x` in `a.py`", but not "add a guard and tests for `x` in `a.py`".
ABOUT_ITS_TESTS = pattern(r" ?(?:(?!and )[\w-]+ ){0,3}(?:tests?|test cases?|coverage) (?:for|of|covering) ")
RESHAPES = pattern(r"\b(?:convert|split|turn|break|refactor|restructure|reorgani[sz]e)\b")
INTO_ANOTHER_SHAPE = pattern(
    rf"(?: {KIND_OF_THING})?(?: up)? (?:in)?to (?:[\w-]+ ){{0,3}}(?:§|(?:sub)?(?:package|module)s?\b|files\b)"
)
# Orders whose work lands in the file or the definition that they end with, whether or not it exists. Most verbs are
# left out, as "wrap it in `x`" and "replace it with the helper in `a.py`" only use what they end with.
_WORKS_IN = any_of(
    "register wire integrate handle raise catch guard enable inject mount append insert include log call invoke import "
    "render display cache reject enforce compute calculate"
)
_PREPARES = any_of("configure, set up, setup, initiali[sz]e, disable")
WORKS_IN_A_FILE = pattern(rf"(?:{_WORKS_IN}|{_PREPARES}|use) (?P<acted_on>[^§:]+) (?:in|into|inside|within) {FILLER}")
EDITS_A_NAME_IN_A_FILE = pattern(
    rf"(?:(?:re-?)?export [^§:]+ (?:from|in)|{DELETE} {FILLER}¤ from ¤ in|(?:bump|set) ¤ to \S+ in) {FILLER}"
)
ADDS_TO_A_FILE = pattern(rf"add (?:(?!{PREPOSITION.pattern}|\w+ing\b)\S+ ){{1,6}}to {FILLER}")
WORKS_IN_A_FUNCTION = pattern(
    rf"(?:(?:call|invoke) {FILLER}¤ (?:from|in|inside)|(?:raise|catch|handle|log) (?P<acted_on>[^§:]+) (?:in|inside)) "
    + FILLER
)
SAYS_WHERE_ELSE = pattern(r" (?:at|by) ")  # "handle the error in `f()` at its caller"
ADDS_A_MEMBER_TO = pattern(rf"add {FILLER}¤ (?:field|setting|attribute|property) to {FILLER}")
_KIND_OF_TEST = any_of("unit integration contract e2e end-to-end property regression performance security smoke")
NAMES_A_TEST_TO_WRITE = pattern(rf"(?:{_KIND_OF_TEST} tests? for|test) [^§]+ in ")
SAYS_HOW_IT_RUNS = phrase("pass(?:es|ing)? green still already unchanged existing exists?")
SAYS_WHERE_IT_IS = pattern(  # "the error raised in", "using the settings in"
    r"\b(?:\w+ed|found|shown|thrown)$|\b(?:as|like|existing|same|that|which)\b"
    r"|\b(?:using|with|via|per|from|by|match(?:ing)?|following) the\b(?! new\b)"
)
ONLY_USES = pattern("use|call|invoke|import")
ENDS_IN_ANOTHER_THING = pattern(r" (?:from|to|of|by|on|for|around|with|using|via) ¤$")  # "log it with `x` in `a.py`"
ENDS_IN_A_CALLER = pattern(r" (?:from|in|inside) ¤$")
GOES_ON_TO_ANOTHER_PLACE = pattern(r" (?:in|into|to|with|from|as|and)\b")
_AFTER_A_FILE = "(?: ?[,:—–]| -) ?"
ORDER_AFTER_A_FILE = pattern(rf"{_AFTER_A_FILE}(?:{CREATE}|{MODIFY}|{DELETE}|{_WORKS_IN}) ")  # "`a.py`: add a guard"
# Verbs that change what some code does. One that may also mean a check, a run or a note is left out.
_EDITS = any_of(
    "accept allow apply batch bound buffer cap clamp coerce debounce decode decorate decouple dedupe deduplicate "
    "default emit encode escape filter forbid forward give guard hash honou?r limit lower(?:case)? make mask "
    "memoi[sz]e normali[sz]e pad paginate parameteri[sz]e parse permit persist prevent propagate redact refuse "
    "return round saniti[sz]e seriali[sz]e shorten sort stop stream strip support switch teach tolerate trim "
    "truncate wrap aggregate collapse delegate derive enrich generali[sz]e invalidate narrow populate reduce restrict "
    "rewire shrink slim strengthen thread widen"
)
_AN_EDIT = rf"(?:{_EDITS}|fall back|short-circuit)(?! (?:sure|certain|no)\b)"
EDITS_WHAT_FOLLOWS = pattern(
    rf"(?:step \w+: )?(?P<verb>{_AN_EDIT}|cover) (?:(?P<acted_on>[^§:(]+) (?:in|inside|within) )?{FILLER}"
)
# Any other first word may be a verb of either kind, unless it is known to ask for no edit, or to be no verb.
_ASKS_FOR_NO_EDIT = any_of(
    f"{OTHER_VERBS} {USE} make cover measure time profile benchmark validate audit examine study trace note leave "
    "retain maintain commit the an? no all each"
)
MAY_EDIT_WHAT_FOLLOWS = pattern(
    rf"(?:step \w+: )?(?!(?:{_ASKS_FOR_NO_EDIT}|{PREPOSITION.pattern}) )(?P<verb>[a-z-]+) "
    rf"(?:(?P<acted_on>[^§:(]+) (?:in|inside|within) )?{FILLER}"
)
EDITS_A_TEST = "cover"
EDITS_A_WHOLE_FILE = ("teach", "give", "make")
ITS_RESULT = pattern(r"(?:'s)? (?:output|results?|return values?|errors?|calls?|callers?)\b")
EDIT_AFTER_A_FILE = pattern(rf"{_AFTER_A_FILE}{_AN_EDIT} ")
ANOTHER_CLAUSE = phrase("so because since when while unless")
PATCHES = pattern(r"\bpatch (?:the )?$")
SPEAKS_OF_TESTS = pattern(r"\b(?:tests?|test_\w+|assert|\w*mock)\b", re.IGNORECASE)  # in a whole block
TO_ACT_AS_A_MOCK = pattern(r" (?:to (?:return|raise)|with|as|via|using|returning)\b")
MAKES = pattern(r"\bmake (?:the )?$")
MAKES_NO_EDIT = pattern(r"^make (?:no |(?:sure|certain) [^,:]* in |[^,:]* in ¤ (?:pass|(?:go )?green|succeed)\b)")
A_NEW_QUALITY = pattern(rf" (?!{PREPOSITION.pattern}|(?:an?|and|{KIND_OF_THING})\b)[a-z]")  # "make `x` async"
TO_WORK_OTHERWISE = pattern(r" (?:over )?to (?:use|depend|rely|call|read|take|accept) ")  # "move `x` to use the cache"
AS_SOMETHING_ELSE = pattern(" as ")  # "write `x` as a class"
GETS_A_PART = pattern(r"\b(?:param(?:eter)?|argument|method)s? $")
BEFORE_A_NEW_NAME = ("to", "as")
BEFORE_A_SUBSTITUTE = ("with", "by", "to", "as")
BEFORE_A_PRODUCT = ("into",)
BEFORE_A_SOURCE = ("from", "of")
BEFORE_A_DESTINATION = ("to", "into")

# --- Statements: that a thing exists, is absent, or is only an example.

EXISTING_WORD = pattern("existing|current")
CALLED_EXISTING = pattern("existing")
EXISTING_BEFORE = pattern(
    r"\b(?:existing|current|pre-existing|already has|already have|currently has)"
    r"(?: (?:[a-z-]*[^s )]|class|async)(?!(?<=,) [a-z])){0,2}"  # its reach ends with its phrase
    r"(?: (?:functions|methods|classes|helpers|modules|files|tests))? $"
)
FOUND_AT_RUN_TIME = pattern(r"\b(?:detect|(?:check|look) for|skip|overwrite|returns)(?: an| any)? existing $")
AFTER_THE_WORD_BRANCH = pattern(r"\bbranch:? $")
# After a name, these show that no definition is meant: "the existing `orders` table".
NO_DEFINITION = pattern(
    " "
    + any_of(
        "outputs? tables? columns? datasets? directory directories folders? buckets? queues? branch "
        "status stance mode label marker"
    )
    + r"\b"
)
# A noun and then its verb, so the name only tells the noun's kind: "existing `gift` orders keep their price".
QUALIFIES_A_SUBJECT = pattern(
    rf" (?!{KIND_OF_THING}\b|{PREPOSITION.pattern})[a-z]+"
    r"(?: (?:with|without|in|of|for|from|on)(?: (?!(?:that|which|and|to|when|if)\b)[a-z-]+){1,4})? "
    + any_of("are have do keep remain continue stay")
    + r"\b"
)
EXISTING_AFTER = pattern(
    rf"(?: {KIND_OF_THING})? ?(?:(?:already|currently) (?!be\b)\w|exists (?:at|in) [§¶]"
    r"|(?:is|are) (?:already|currently)\b|(?:is|are) (?:defined |located |declared |found )?(?:at|in) [§¶]"
    r"|lives (?:at|in)\b|is (?:the|an) existing(?! (?:body|code|logic)\b))"
)
PRESENT_TENSE = pattern(
    rf"(?: {KIND_OF_THING})?(?: (?:in|at) §)?(?: only| also| always| never)? "
    + any_of(
        "returns handles calls raises validates parses computes checks takes accepts uses reads loads does has builds "
        "converts applies contains defines implements provides performs runs sets holds wraps iterates writes creates"
    )
    + r"\b"
)
BEFORE_A_SUBJECT = pattern(r"(?:(?:today|currently),? )?(?:the )?")
IS_CALLED_BY = pattern(
    rf"^(?:the )?[§¤](?: {KIND_OF_THING})?(?: in §)?(?: currently| already)? "
    rf"(?:calls|invokes|defines|contains) {FILLER}$"
)
PRESENT_TIME = phrase("currently, today, at present, right now, already, as it stands, presently, existing, current")
EXISTING_THING = pattern(r"\b(?:existing|current) (?=[a-z¤§¢])")  # after a name, it is said of something else
FUTURE_TIME = phrase(
    r"will, would, should, shall, must, once, now, after this, after the, when done, going to, so that, needs? to, "
    r"to be, becomes?, expected"
)

NEGATED_BEFORE = pattern(
    r"(?:\b(?:no|not|without|never|neither|nor|missing|lacks?|absent|nonexistent|non-existent|instead of|rather than"
    r"|formerly|previously|was|old)"
    r"|n't|\b(?:not|n't|never) (?:\w+ )?"
    r"(?:create|add|touch|modify|change|edit|use|call|delete|remove|rename|have|need|import))"
    rf":? (?:(?:any|separate|such|dedicated|global|[§¤],?|or|and) )*{FILLER}$"
)
NEGATED_AFTER = pattern(
    rf"(?:,? (?:and|or) [§¤]|, [§¤])*(?: {KIND_OF_THING})?[ (,—–-]*(?:which |that )?"
    r"(?:(?:does|do|did|is|are|was|has|have|may|might|will|should|must|can)"
    r"(?: not|n't| never| no longer)(?: yet| be| been)* "
    r"(?:exist|defined|present|found|implemented|created|there|written|added|available)"
    r"|not (?:yet|defined|found|present)"
    r"|(?:is|are) (?:missing|absent|gone|undefined)|no longer exists?|never exist)"
)
# Of a sentence that is not read, only this is asked: whether it says no beside the token.
NO_IN_ANOTHER_LANGUAGE = pattern(
    r"[不无無勿않없]|禁止|ない|ません|금지|\b(?:не|нет|não|no|non|pas|nicht|keine?|niet|nie)\b"
)
HEDGE = phrase(
    r"e\.g\.?, eg, for example, for instance, such as, "
    r"or similar, or equivalent, or whichever, or wherever, or whatever, something like, "
    r"if (?:it |they |one )?(?:exists?|present|needed|necessary|any|applicable|required|available|there|not), "
    r"^\W?if, check(?:\W+\w+)*?\W+exists?, if the, as needed, "
    r"optional(?:ly)?, maybe, perhaps, possibly, probably, likely, consider, "
    r"could, might, may, either, alternatively, "
    r"or create, or add, or new, or a new, or extend, or update, or inline, "
    r"tbd, assum\w+, hypothetical, expected: fail, "
    r"throwaway, (?:do not|don't|never) commit, not (?:to be )?committed, temporary(?![ \w])"
)
ALTERNATIVE = pattern(r"(?:, [§¤])*[ (,]*or\b")  # each of "`a`, `b`, or `c`"
MENDS_WHAT_TURNS_UP = pattern(r"\b(?:fix|address|resolve) (?:any|regressions|failures|fallout)\b")
ONLY_A_LIKENESS = pattern(r"-(?:style|like)\b")  # "a `x`-style guard"
LAST_ALTERNATIVE = pattern(r" or $")

# --- The part that a token plays in its sentence, where no verb or label governs it.

INDEFINITE_BEFORE = pattern(r"\b(?:an?|another|own|two|three|four|five) (?:(?!(?:in|of|to) )[a-z-]+ ){0,3}$")
TO_COME = phrase(
    r"new, planned, proposed, future, to be, below, above, later, next step, placeholder, "
    r"(?:in|from) (?:section|task|step|phase|part|plan) \w+, (?:in|from) the (?:design|spec|contract)"
)
_SETS_UP = any_of(
    "set up, setup, initiali[sz]e, bootstrap, configure, establish, prepare, develop, design, draft, start, ship, "
    "port, vendor, stub, cover, capture, register"
)
BRINGS_ABOUT = pattern(
    rf"{CREATING.pattern}|(?<![\w-])(?:{CREATE}|{EXTRACT}|{REPLACE}|{_SETS_UP}|becomes?|named|called|gets?|with)s?"
    r"(?![\w-])"
)
_LISTED_BEFORE = rf"{FILLER}(?:[§¤¢](?:,|,? and| ?[/+]) ?)*$"
OPENS_AN_ENTRY = pattern(rf"(?:^|[:(—–→>=+] ?| --? )(?:{KIND_OF_THING} )?(?:[§¤¢](?:,|,? and| ?[/+]) ?)*$")
GIVES_A_NAME = pattern(rf"\b(?:is|are) {_LISTED_BEFORE}")  # "the entry point is `x`"
BEFORE_A_PLACE = pattern(
    r"(?:\b(?:(?<!ending )(?<!ends )in|inside|within|around|near|next to|(?:top|end|start|body|bottom) of)"
    rf"|(?:^|\(|\b(?:right|just|directly|immediately) )(?:after|below|above)) {_LISTED_BEFORE}"
)
IS_TESTED = pattern(rf"\btests? (?:for|of) {_LISTED_BEFORE}")
IS_TO_BE_FITTED = pattern(rf"\b(?:adapt|adjust|substitute) {FILLER}{_EARLIER_OBJECTS}$")
IS_WORKED_ON = pattern(
    r"^(?:speed up|clean up|tidy(?: up)?|tune|shorten|memoi[sz]e|instrument|teach) " + _LISTED_BEFORE
)
TAKES_IN_CODE = pattern(
    r"(?:pull|factor|lift|hoist|break|carve|separate|isolate|gather|collect|group|centrali[sz]e|unify|combine) .* into "
    + _LISTED_BEFORE
)
IS_KEPT = pattern(rf"(?:^(?:retain|preserve)|\bstill (?:calls|uses)) {_LISTED_BEFORE}")
_PUTS_TO_USE = any_of(
    r"via, through, by, from, using, (?:re)?uses?, reusing, calls?(?: to)?, calling, invokes?, consumes:?, mock, "
    r"run, subclass(?: of)?, extends, extending, mirrors?"
)
IS_PUT_TO_USE = pattern(rf"\b{_PUTS_TO_USE} {_LISTED_BEFORE}")
IS_ADDED_TO = pattern(rf"\b(?:add|append)\b(?:(?!\b(?:and|then) [a-z]+ )[^:])* to {_LISTED_BEFORE}")
AFTER_A_SOURCE = pattern(rf"^(?!.*\b{DELETE}\b).*\bfrom {_LISTED_BEFORE}")  # "change the type from `x`"
JOINS_A_SERIES = pattern(r"(?:,|,?\s+and|\s*/)\s*")  # this one matches the text as it is written
MAKES_ITS_PLACE = phrase(rf"implement write define build wrap encapsulate isolate move {EXTRACT}")
SOMETHING_KNOWN = phrase("the is are lives happens occurs")
OPENS_A_CLAUSE = pattern(
    rf"(?:^|: |\b(?:today|currently|at present|right now|because|since|but|that|when|why),? ){FILLER}$"
)
PREDICATE = pattern(
    rf"(?: {KIND_OF_THING})?(?: in §)?(?: [a-z]+ly| only| also| always| never| still)? "
    r"(?!(?:as|class|tests|methods)\b)(?:[a-z]+s|[a-z]+n't|can|cannot)\b"
)
DOES_MORE_OR_LESS = pattern(rf"(?: {KIND_OF_THING})? (?:should|must|will|shall) (?:also|still|now|no longer|stop) ")
A_POSITION = pattern(r"\bafter the (?:existing|current|last)\b")  # and no time
PURPOSE = pattern(r"\b(?:so that|so it|such that|in order to)\b")
# "Update the schema", "the schema is updated". This one matches the text as it is written.
CHANGES_THE_TOPIC = pattern(
    rf"\b(?:{MODIFY}|add [^.;:]{{1,60}} to|{DELETE} [^.;:]{{1,60}} from) the "
    r"(?P<object>[a-z]{3,30})(?: file| module| class)?(?=$|[.,;:]| (?:to|so|with|and)\b)"
    r"|\bthe (?P<subject>[a-z]{3,30})(?: file| module| class)? (?:(?:is|has been|(?:must|should|shall) be) "
    r"(?:updated|changed|extended|modified|migrated|fixed)|(?:now )?(?:includes|gains|declares|defines))\b",
    re.IGNORECASE,
)

# --- What a document says that is not about this project today.

ANOTHER_TIME = phrase(
    r"was, were, had, used to, formerly, former, previous(?:ly)?, originally, once, earlier, until, no longer, "
    r"old(?:er)?, legacy, deprecated, obsolete, removed, deleted, dropped, retired, renamed, replace[sd], "
    r"^fixed, ^added, superseded, moved, merged, migrat\w+, grew out of, came from, began as, started as, "
    r"will, would, planned, future, not yet, coming, upcoming, todo, proposed, never, don't, do not, avoid, "
    r"forbidden, banned, lived, resided, prior to, (?:before|up to) (?:version |release |v)?\d+\.\d[\w.]*"
)
TITLE_OF_ANOTHER_TIME = phrase(
    r"change ?log, changes, history, release notes, what's new, migrat\w+, upgrad\w+, deprecat\w+, legacy, removed, "
    r"contributors, acknowledge?ments, credits, thanks, roadmap, planned, future, todos?, v?\d+\.\d+[\w.]*"
)
ANOTHER_PROJECT = pattern(
    r"\b(?:upstream|third-party|external|inspired by|(?:ported|adapted|borrowed|forked|vendored|taken) from)\b"
    r"|\b(?:other|another|separate|sibling|companion|parent|target|host|downstream|consumer|client) (?:[\w-]+ )?"
    r"(?:repo(?:s|sitory|sitories)?|projects?|packages?|librar(?:y|ies)|apps?|services?)\b"
    r"|\bin the (?!(?:same|this|current|main) )[\w§¤¢-]+ (?:repo|repository|project|library)\b"
    r"|\w (?:docs|documentation)(?::| (?:shows?|says?)\b)"
)
AN_EXAMPLE = phrase(
    r"examples?, e\.g\.?, for instance, such as, like, say, suppose, imagine, sample, template, your, my, own, "
    r"something, (?:single|specific|particular|individual) (?:test|file|module)s?, "
    r"generate[sd], creates, writes, written, produces, saves?, saved, stored, outputs?"
)
A_CONVENTION = pattern(r"\b(?:suffix|prefix|naming|convention)(?:e?s|ed)?\b|§ / ¤|¤ / §")  # "in `a.py` / `b.py`"
STANDS_FOR_A_NAME = pattern(r"(?i)(?:name|feature|thing)(?:[./_]|$)")  # `test_toolname.py`
TITLE_OF_AN_EXAMPLE = phrase("examples?, tutorial, walkthrough, sample, your, output, templates?")
REMARK_IN_BRACKETS = pattern(r"[(\[]([^()\[\]]*)[)\]]")
TITLE_OF_A_CONVENTION = phrase("naming")
LISTS_WHAT_TO_MAKE = pattern(r"(?:new )?(?:files?|modules?) to (?:be )?(?:create|add)")
READER_MAKES = pattern(r"\b(?:create|name|named|called|save|copy|generate|write)\b")

# --- Kinds of work that leave little or no code.

WORK_ON_COMMENTS = phrase(
    r"docstrings?, comments?, document(?:s|ed|ing|ation)?, docs, typos?, wording, licen[cs]e headers?, copyright, "
    r"(?:re)?format(?:ting)?, whitespace, noqa, pragmas?, type: ?ignore, todos?, lint(?:ing)?"
)
WORK_ON_A_STUB = phrase(
    r"stubs?, stubbed, skeletons?, scaffold(?:ing)?, placeholders?, empty, no-?op, abstract, interfaces?, protocols?, "
    r"base class(?:es)?, hooks?, signatures?, (?:project|package|module|directory|folder) structure, "
    r"notimplementederror"
)

# --- Marks right after a token: `x.py` (new), x.py  # MODIFY: ...

_MARK = rf"(?: {KIND_OF_THING})? ?(?:[(\[#—–←:-]|<-+|\|)[ ✨🆕]*"
_MARK_END = rf"(?: (?:test )?(?P<thing>{KIND_OF_THING}))?(?:$| ?[):\],;—–|(.-])"
MARKED_NEW = pattern(
    rf"{_MARK}(?:{any_of('new, create, create new, created, to create, to be created, new file')}{_MARK_END})"
)
NEW_BEFORE = pattern(
    rf"\b(?P<new>new (?:[a-z-]+ ){{0,2}}{FILLER}|new(?: {KIND_OF_THING})?: )$|\b(?:called|named|we call|call it) $"
)
RENAMES = pattern(r"rename|^\W*moved?\W*:")
MOVED_FROM = pattern(r"[§¤] \((?:moved|renamed) from $")
RENAMED_TO = pattern(r"\b(?:renamed (?:to|as)|(?:replaced|superseded) (?:by|with)) $")
REMOVES_THESE_LINES = pattern(rf"(?:in §,? )?{DELETE} [^,;()§¤]*\($")  # "delete the guards (lines 7-9)"
CALLED_NEW = pattern(r"(?:,| \(| [—–-]|,? which is| is| as) ?an? new ")
MARKED_MODIFIED = pattern(
    rf"{_MARK}{any_of('modify modified update updated edit edited extend extended changed')}{_MARK_END}"
)
MARKED_DELETED = pattern(
    rf"{_MARK}{any_of('delete, deleted, remove, removed, to delete, to be deleted, delete entirely')}{_MARK_END}"
)
MARKED_EXISTING = pattern(rf"{_MARK}{any_of('existing, exists, unchanged, no change, no changes')}{_MARK_END}")
_PASSIVE = (
    rf"(?:,? (?:and|or) [§¤]|, [§¤])*(?: {KIND_OF_THING})? "
    r"(?:(?:is|are|was|were|gets?|(?:will|should|must|can|to) be|ha(?:s|ve) been) )?(?:\w+ly )?"
)
ORDERED_REMOVAL = pattern(
    rf"(?: {KIND_OF_THING})?(?: in §)? (?:is|are|gets?|(?:will|should|must|is to) be) "
    r"(?:(?P<rename>renamed|moved)|deleted|removed|dropped)\b"
)
BEFORE_A_PASSIVE = pattern(rf"(?:in §,? )?{FILLER}")
FROM_SOMEWHERE = pattern(" from ")
OF_THE_THING = " of"  # "removal of `x`"
PASSIVE_CREATED = pattern(_PASSIVE + r"(?:created|added|introduced|implemented|written|generated|new)\b")
PASSIVE_DELETED = pattern(
    _PASSIVE + r"(?:deleted|removed|dropped|renamed|moved|replaced|retired|eliminated|merged|go(?:es)? away)\b"
)

# --- Labels, headings, tags, keys and column titles.

TASK_TITLE = pattern(r"(?:task|step|phase|t-?fix|t\d)\b")
PATH_KEY = "path"
COLUMNS_OF_REMARKS = ("change", "changes", "update")
# This one matches a cell as it is written.
OPENS_WITH_NEW = pattern(r"\W*(?i:new)(?:\W*(?:[.(—–]| - )| (?:file|module|script)(?![\w-]))")
ORDERS_AN_EDIT = pattern(rf"(?!split)(?:{MODIFY}|{DELETE}) ")
ANNOUNCES_THINGS = pattern(rf"(?<!\w)(?:{KIND_OF_THING}|fields|attributes)$|the following$")
OPENS_WITH_A_PLACE = pattern("in ")  # "In `a.py`, ..."
CREATE_THE_FILE = pattern(
    r"(?:\w+: )?(?:create(?: a| the| this)?(?: new)?(?: \w+){0,2}? (?:file|module)\b|create$"
    r"|new(?: \w+)? (?:file|module)\b|new$)"
)
DELETE_THE_FILE = pattern(
    r"(?:\w+: )?(?:delete|remove)(?: the| this)?(?: entire| whole)?(?: file| module| entirely)?"
    r"(?:$|[.,(]| entirely| [(—–-])"
)
_FILES = r"(?:(?:source |test |key )?(?:files?|modules?|paths?|code|components?)(?:\(s\))?)"
LABEL_CREATE = pattern(
    rf"(?:{_FILES}[ _](?:to[ _](?:be )?)?)?(?:created?|add(?:ed)?|new)(?: (?:new )?{_FILES})?(?: \(.*\))?"
    rf"|new (?:\w+ )?{KIND_OF_THING}(?: to \w+)?|{KIND_OF_THING} to (?:add|create)|{_FILES} \(new\)"
)
LABEL_MODIFY = pattern(
    rf"(?:{_FILES} to (?:be )?)?(?:modify|modified|update|edit|extend|change|rewrite)(?: existing)?(?: {_FILES})?"
    rf"(?: \(.*\))?|existing {_FILES} to \w+"
)
LABEL_DELETE = pattern(
    rf"(?:{_FILES}[ _](?:to[ _](?:be )?)?|(?:.*, )?find and )?(?:deleted?|removed?)(?: {_FILES})?(?: \(.*\))?"
)
LABEL_RENAME = pattern(rf"(?:{_FILES} to )?(?:renamed?|moved?)(?: {_FILES})?")
LABEL_TOUCH = pattern(
    rf"(?:(?:affected|target|touched|changed|impacted|updated) )?{_FILES}"
    r"(?:[ _/](?:modified|changed|touched|affected|interfaces|to touch))?"
    r"|tests?|artifacts|deliverables?|location|(?:create|modify|new|update) ?(?:/|or) ?"
    rf"(?:create|modify|modified|update|extend)(?: {_FILES})?"
)
OUT_OF_SCOPE = pattern(
    r"out[ _-]of[ _-]scope|non[ _-]?goals?|not (?:doing|in scope|included|in this)|won't do"
    r"|future (?:work|enhancements?|considerations?|improvements?|extensions?)"
    r"|deferred|alternatives? (?:considered|rejected)"
    r"|rejected alternatives?|follow[ -]ups?$"
)
ONE_OF_SEVERAL_WAYS = pattern(r"(?:option|alternative) [a-z\d]\b(?!.*\b(?:chosen|selected|recommended|preferred)\b)")
ACCEPTANCE = pattern(r"acceptance|success[ _]criteria|definition of done|done when|must_haves|\bdod\b|^ac-?\d|^done$")
AFTERWARDS = pattern(
    r"verif|validation|expected|desired|end state|target state|^output$|checkpoint|rollback|usage|example"
    r"|test(?:ing)? (?:plan|strategy)|^behavior$|^commit|^run$|independent test|^key_links$|^provides$"
)
PRESENT_STATE = pattern(
    r"current (?:state|behaviou?r|code|implementation|architecture)|existing|what exists|background|root cause"
    r"|^problem|bug statement|key discoveries|as[ -]is"
)

# --- Fenced blocks: remarks in a drawn tree, and code that is marked as today's.

TREE_NEW = pattern(
    r"(?:new|create|created|add(?:ed)?(?= ?[:)\]]|$))\b(?! ?(?:/|or) ?(?:mod|upd|ext))|.*[(\[]new(?: file)?[)\]]"
)
TREE_DELETED = pattern(r"(?:deleted?|removed?)(?: ?[:)\](—–-]|$)|.*[(\[](?:deleted?|removed?)[)\]]")
TREE_MODIFIED = pattern(
    rf"(?:{MODIFY}|modified|updated|extended)\b(?! ?(?:/|or) )|.*[(\[](?:modif|updat|extend)\w*[)\]]"
)
TREE_EXISTING = pattern(r"(?:existing|unchanged|no changes?)\b|.*[(\[](?:existing|unchanged)[)\]]")
COMMENT_ON_OLD_CODE = pattern(r"\s*(?:#|//) ?(?:before|current|old)(?: code)?\b[^\n]{0,60}\n", re.IGNORECASE)
COMMENT_ON_NEW_CODE = pattern(r"^\s*(?:#|//) ?(?:after|new|proposed|to|fixed)\b", re.IGNORECASE | re.MULTILINE)
MEANT_TO_FAIL = pattern(
    r"ImportError|ModuleNotFoundError|[❌✗]|#\W*(?i:wrong|bad|incorrect|don't|do not|avoid|old|before|deprecated)\b"
)
QUOTES_PRESENT_CODE = pattern(
    r"^(?:before|old|from|original|find|current|existing|currently|today)"
    r"(?: (?:code|implementation|version|state|behaviou?r|block|signature))?(?: \(.*\))?:?$"
    r"|\b(?:current(?:ly)?|existing) (?:code|implementation|reads|is|looks like|has|contains|does)\b[^.]{0,60}:$"
    r"|^(?:replace|change|remove|delete|find)(?: this| the following| these)?(?: code| lines?| block)?(?: \(?¶\)?)?"
    r"(?: from)?:$"
)

# --- Where a name is, and what it equals.

_MORE_NAMES = r"(?:(?:,|,? and| ?/) ?¤)*"
_KIND = rf"(?: (?:[a-z]+ )?{KIND_OF_THING}| (?:field|attribute|key|setting)s?)?"
IN_WHAT_FOLLOWS = pattern(
    rf"{_MORE_NAMES}{_KIND}(?: (?:is|are|lives|exists|already exists|is already|which is|currently))?"
    r"(?: (?:defined|located|declared|found))?"
    rf"(?:,? \(?(?:in|at|from|of|to|inside|on) {FILLER}(?P<place>[§¤¶])| \((?:see )?(?P<bracketed>[§¶]))"
)
IN_WHAT_PRECEDES = pattern(
    rf"(?:^|\b)(?:in|inside|within) §(?: \(?¶\)?)?[,:]? (?:(?!that |which )[a-z]+ ){{0,2}}{FILLER}(?:¤(?:,|,? and) )*$"
    r"|§(?: \(?¶\)?)?(?: \(| ?[—–:-] |'s | → | -> )(?:¤(?:,|,? and| ?/) ?)*$"
    rf"|§ (?:currently |already )?(?:has|defines|contains|sets|declares) {FILLER}(?:¤(?:,|,? and) )*$"
)
FROM_A_FILE = pattern(rf"{_MORE_NAMES}{_KIND},? \(?from {FILLER}§")
SAYS_VALUE = pattern(
    r"(?: (?:constant|setting|key|option))?(?: in §)?"
    r"(?: \(currently| (?:is|equals|defaults to)(?: currently)?(?: set to)?| currently (?:is|equals|defaults to)| =) "
    r"(?P<value>-?\d+(?:[_,]\d{3})*(?:\.\d+)?(?![\w%.-]\w|\w| (?:lines|times)\b)|¢|true\b|false\b)"
)
LITERAL = r"""-?\d[\d_]*(?:\.\d+)?|"[^"]*"|'[^']*'|[Tt]rue|[Ff]alse"""
FROM_TO = pattern(
    rf"^`?(?: constant)?(?: in \S+)?(?: from `?(?P<old>{LITERAL})`?)? to `?(?P<new>{LITERAL})`?"
    r"(?=$|[,;)]|\.(?!\d)| (?:in|so|and)\b)"
)
AS_DESTINATION = pattern(r" (?:to|on) ")
ADDED_TO = pattern(r" to $")
LINES_OF_WHAT_FOLLOWS = pattern(r"\)? (?:of|in|from) (?:the )?§")
LINES_RIGHT_AFTER_A_FILE = pattern(r"§[ ,(]*(?:at )?$")
POINTS_AT = pattern(r"(?:^|\b(?:in|inside|see|the|of|after|before) |: )$")
CONTAINS = pattern(r"\b(?:has|defines|sets|contains) $")
CONDITION = pattern(r"\b(?:if|when|with)\b")
SAYS_CURRENT = pattern("current")
SETS_A_VALUE = pattern(r"\b(?:set|change|raise|lower|increase|decrease|reduce|bump|update|add)\b")
ORDERS_A_VALUE = pattern(rf"(?:in §,? )?{SETS_A_VALUE.pattern} {FILLER}")
COLUMNS_OF_TODAY = ("current", "current value", "today", "old value")

# --- What kind of name it is, and how it is called.

VARIABLE = phrase(
    "param(?:eter)?s? arg(?:ument)?s? kwargs? options? flags? keys? columns? variables? envs? environments? callbacks?"
)
LISTS_VARIABLES = pattern(r"(?i)\W*(?:fields|attributes|columns|keys|parameters|options)\W{0,2}:")  # opens a block
PARAMETER_OF = pattern(rf"(?: keyword)? param(?:eter)? (?:to|from) {FILLER}¤(?! calls?\b)")
ATTRIBUTE = pattern(r" (?:attribute|field)\b")
CALLED_A_DEFINITION = pattern(rf"\b{KIND_OF_THING} ¤|¤ {KIND_OF_THING}\b")  # the name is written as ¤
ORDERS_A_CALL = pattern(rf"\b{USE} ")
ORDERS_A_USE = pattern(rf"\b(?:{USE}s?|uses?|using|calling|imports?)\b")
DECLARES = pattern("signature|defined|existing")
CALL_ORDER = pattern(
    r"(?: (?:is|gets) (?:called|run|invoked)| (?:runs|happens|comes))?,? (?:first,? )?"
    r"(?:and )?(?:(?P<reversed>after)|before|then|followed by)(?: calling| it calls)? ¤"
)
DESCRIBES_CALLS = pattern(r"\b(?:calls|runs|invokes|called|invoked|happens)\b")

# --- Dependencies and commits.

CHANGES_VERSION = pattern(r"\b(?:bump|upgrade|update|pin|raise|change|require|install|add|new)\w*\b")
VERB_OF_TODAY = pattern(r"(?:currently|already) \w+")  # "currently pins" orders nothing
SAYS_DECLARED = pattern(r"\b(?:already|currently|existing|depends on)\b")
BUILDS_ON = pattern(r"\b(?:depends? on|requires?|builds? on|based on|after|landed|merged|prerequisite)\b")
STATES_PYTHON = pattern(r"language|version|require|support|target|minimum")

# --- Changes that may break the users of a thing.

REQUIRED = pattern("required")
SIGNATURE_CHANGE = pattern(
    r"\bsignature\b|\brequired (?:¤ )?(?:param|arg)|\b(?:remove|drop|rename) (?:the )?(?:¤ )?(?:param|arg)"
)
ANOTHERS_SIGNATURE = pattern(rf"¤(?:'s)? signatures? (?:in|inside|within) {FILLER}$")
AT_A_CALL = pattern(r"\b(?:call[ -]?sites?|the call)\b")
GIVES_A_DEFAULT = pattern(  # in a task's whole text
    r"\b[Aa]dd (?:an? |the )?`\w+(?:: [^`=]+)? ?= ?[^`]+` (?:keyword )?(?:parameter|argument)\b(?! to `)"
)
KEEPS_AN_OLD_NAME = phrase(r"re-?export\w*, alias\w*, shims?")  # also later in the paragraph
LEFT_FOR_OLD_USERS = pattern(
    r"\b(?:keep|leave|retain|add|create|provide|make|turn|stays?|remains?|becomes?)\b.*"
    rf"(?:{KEEPS_AN_OLD_NAME.pattern}|\b(?:wrapper|facade|deprecat\w+|backwards?[ -]compat\w+)\b"
    r"|\bcompatibility (?:shell|layer)\b)"
)
GIVES_ANOTHER_NAME = phrase("rename")  # and not another file
STAYS_AS_IT_IS = phrase(
    r"unchanged, untouched, as (?:it )?is, no changes?, (?:not|never) (?:be )?(?:chang|touch|modif)\w+, "
    r"stays?, remains?, (?:leave|left) alone, (?:keep|leave) it"
)
ORDERS_NO_EDIT = phrase("keep leave verify confirm check")  # of what follows: "in `f()`, check the sign" is an edit
KEEPS_USERS_WORKING = phrase(
    r"backwards?[ -]compat\w+, deprecat\w+, wrapper, optional, defaults?, "
    r"unchanged, same signature, import (?:it|them)"
)
COVERS_ALL_USERS = pattern(
    r"\b(?:update|fix|adjust|migrate|change|rename|remove|replace|repoint)\w*(?: \w+){0,2}? "
    r"(?:all|every|any|each|its|their|remaining)"
    r"(?: [\w`]+){0,3}? (?:callers?|call[ -]?sites?|imports?|importers?|references?|usages?|uses|consumers?)\b"
    r"|\b(?:update|fix|adjust|migrate|repoint) (?:the )?(?:callers|call[ -]?sites|imports|references|usages)\b"
    r"(?![^\n]{0,60}?\bin\b|:)"  # with no files named
    r"|\b(?:everywhere|across the (?:code ?base|repo\w*|project)|throughout the)\b"
)
COVERS_TESTS = pattern(r"\b(?:update|fix|adjust|migrate|remove|delete|rewrite)\w*(?: [\w/]+){0,4}? tests\b")
